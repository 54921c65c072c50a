#include <span>

#include "scena/analysis/glasso.hpp"

namespace scena::inline SCENA_ABI {

SCENA_DEFINED GlassoFit PenaltyMatrix::choose(const GlassoProblem& problem) const {
    if (penalties.rows() != problem.size() || penalties.cols() != problem.size() ||
        !(penalties.array() >= 0).all() || penalties != penalties.transpose() ||
        !penalties.diagonal().allFinite()) {
        throw InputError("the penalties must be a symmetric ", problem.size(), " x ",
                         problem.size(), " matrix without negative values, finite on its diagonal");
    }
    return problem.solve(penalties);
}

SCENA_DEFINED GlassoFit EdgeCount::choose(const GlassoProblem& problem) const {
    const Index pairs = problem.size() * (problem.size() - 1) / 2;
    if (edges < 0 || edges > pairs) {
        throw InputError(problem.size(), " genes cannot have ", edges, " edges; ask for 0 to ",
                         pairs);
    }
    GlassoFit best = problem.solve(problem.largest_penalty());
    GlassoFit last = best;
    const double minimum = 1e-3 * best.penalty;
    GlassoStep sparse{best.penalty, 0};
    GlassoStep dense{0, pairs};
    std::vector<GlassoStep> search;
    ProgressReporter stage(problem.context(), "graphical lasso", max_steps);
    for (int step = 0; step < max_steps && best.edges != edges; ++step, stage.advance()) {
        if (sparse.penalty <= std::max(minimum, dense.penalty * (1 + 1e-6))) break;
        last = problem.solve(next_penalty(sparse, dense), &last);
        search.push_back({last.penalty, last.edges});
        (last.edges < edges ? sparse : dense) = search.back();
        if (std::abs(last.edges - edges) < std::abs(best.edges - edges)) best = last;
    }
    stage.finish();
    best.search = std::move(search);
    return best;
}

SCENA_DEFINED GlassoFit SupportedEdges::choose(const GlassoProblem& problem) const {
    const auto tried = std::span(pairs).first(
        std::min(pairs.size(),
                 static_cast<std::size_t>(pairs_per_gene * static_cast<double>(problem.size()))));
    Matrix penalties = Matrix::Constant(problem.size(), problem.size(), HUGE_VALF);
    penalties.diagonal().setZero();
    for (const auto [a, b, error] : tried) {
        if (std::min(a, b) < 0 || std::max(a, b) >= problem.size() || a == b || !(error >= 0))
            throw InputError("a supported pair needs two of the ", problem.size(),
                             " genes, and an error of 0 or more");
        penalties(a, b) = penalties(b, a) =
            std::max(static_cast<float>(standard_errors) * error, 1e-3F);
    }
    GlassoFit fit = problem.solve(penalties);
    const auto refit = problem.refit(fit);
    if (!refit) return fit;
    const Matrix& precision = refit->precision;
    for (const auto [a, b, error] : tried) {
        if (std::abs(precision(a, b)) <
            penalties(a, b) * std::sqrt(precision(a, a) * precision(b, b)))
            penalties(a, b) = penalties(b, a) = HUGE_VALF;
    }
    return problem.solve(penalties);
}

SCENA_DEFINED GlassoFit Ebic::choose(const GlassoProblem& problem) const {
    if (cells < 2) throw InputError("EBIC needs the number of cells behind the correlations");
    const auto n = static_cast<double>(cells);
    const double edge_cost = std::log(n) + 4 * gamma * std::log(problem.size());
    const double largest = problem.largest_penalty();
    GlassoFit best;
    double best_score = std::numeric_limits<double>::infinity();
    std::vector<GlassoStep> search;
    std::vector<GlassoFit> fits{problem.solve(largest)};
    int worse = 0;
    int concurrency = std::min(thread_count(problem.context()), max_stalled_steps);
    while (concurrency > 1 &&
           glasso_bytes(problem.size(), concurrency) > memory_budget(problem.context()))
        --concurrency;
    ProgressReporter stage(problem.context(), "graphical lasso", steps);
    for (int step = 0; step <= steps && worse < max_stalled_steps;) {
        // The path is sequential, but the refits, which cost more, are independent.
        fits.erase(fits.begin(), fits.end() - 1);
        for (int k = 0; k < concurrency && step <= steps; ++k) {
            const double penalty = largest * std::pow(depth, step++ / std::max(1.0, 1.0 * steps));
            fits.push_back(problem.solve(penalty, &fits.back()));
        }
        fits.erase(fits.begin());
        std::vector<double> scores(fits.size(), std::numeric_limits<double>::infinity());
        parallel_for(problem.context(), std::ssize(fits), [&](Index k, int) {
            if (const auto refit = problem.refit(fits[k])) {
                scores[k] =
                    edge_cost * static_cast<double>(fits[k].edges) - n * refit->log_likelihood;
            }
        });
        for (std::size_t k = 0; k < fits.size() && worse < max_stalled_steps;
             ++k, stage.advance()) {
            const bool same = !search.empty() && search.back().edges == fits[k].edges;
            search.push_back({fits[k].penalty, fits[k].edges, scores[k]});
            if (scores[k] < best_score) {
                best_score = scores[k];
                best = fits[k];
                worse = 0;
            } else if (!same && fits[k].edges > best.edges + problem.size() / 4) {
                ++worse;
            }
        }
    }
    stage.finish();
    best.search = std::move(search);
    return best;
}

SCENA_DEFINED std::vector<GlassoFit> glasso_path(const Matrix& correlation,
                                                 const std::vector<double>& penalties,
                                                 const GlassoOptions& options,
                                                 const Context& context) {
    const GlassoProblem problem(correlation, options, context);
    require_memory(context, bytes_of(2 * std::ssize(penalties), correlation.size()),
                   "keeping the whole path", "list fewer penalties");
    std::vector<GlassoFit> fits;
    fits.reserve(penalties.size());
    for (const double penalty : penalties) {
        fits.push_back(problem.solve(penalty, fits.empty() ? nullptr : &fits.back()));
    }
    return fits;
}

}  // namespace scena::inline SCENA_ABI
