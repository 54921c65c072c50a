#include "benchmark.hpp"
#include "scena/io/read_counts.hpp"
#include "scena/linalg/metrics.hpp"
#include "scena/pipeline/edges.hpp"
#include "scena/pipeline/methods.hpp"

namespace scena::benchmark {

namespace {

/// Arguments: counts, method, genes. The edges count; opening the file does not.
const Registration correlate_job("correlate", [](const Arguments& arguments) {
    const Cells counts = open_counts(arguments.text(0), {}, arguments.context);
    report("edges", timed([&] {
               Sample sample =
                   prepare_sample(counts, {.max_genes = arguments.count(2)}, arguments.context);
               return find_edges(sample, named_pipeline(arguments.text(1)).run(sample).correlation)
                   .significant;
           }));
});

const Registration pairwise_job("pairwise", [](const Arguments& arguments) {
    const Counts counts = read_counts(arguments.text(0));
    const Matrix result = timed([&] {
        Sample sample =
            prepare_sample(counts, {.genes = counts.genes().names(), .normalize = Normalize::none},
                           arguments.context);
        return named_pipeline("pairwise").run(sample).correlation.values;
    });
    report("mean_square", mean_squared_error(result, Matrix::Zero(result.rows(), result.cols())));
});

const Registration pair_moments_job("pair-moments", [](const Arguments& arguments) {
    const Sample sample =
        prepare_sample(open_counts(arguments.text(0)), {.max_genes = 0}, arguments.context);
    timed([&] { return full_gram(sample, sample.log_values()); });
    // Half of a dense product, as the result is symmetric.
    report(
        "dense_limit_gemms",
        bytes_of<char>(sample.gene_count() * sample.gene_count(), sample.cell_count()) / 2 / 64e9);
});

/// The multiply-adds of summing each pair's products, over the non-zeros of its sparser gene.
const Registration pair_work_job("pair-work", [](const Arguments& arguments) {
    const Totals totals = count_totals(open_counts(arguments.text(0)), arguments.context);
    const Indices order = order_decreasing(totals.gene_detected);
    report("multiply_adds", sum_of(std::ssize(order), [&](Index denser) {
               return static_cast<double>(denser) * totals.gene_detected[order[denser]];
           }));
    report("nonzeros", totals.nonzeros());
});

}  // namespace

}  // namespace scena::benchmark
