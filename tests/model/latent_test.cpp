#include "scena/estimators/latent.hpp"

#include <doctest/doctest.h>

#include <boost/random/gamma_distribution.hpp>

#include "scena/linalg/correlation.hpp"
#include "scena/model/latent/loadings.hpp"
#include "scena/model/latent/observed.hpp"
#include "scena/model/latent_model.hpp"
#include "scena/priors/kegg.hpp"
#include "support/expression.hpp"
#include "support/samples.hpp"

using namespace scena;

TEST_CASE("the moments of a gamma variable's logarithm agree with a simulation") {
    for (const double shape : {0.05, 0.7, 4.0, 150.0}) {
        for (const double r : {0.02, 3.0, 2000.0}) {
            Random random(1, "gamma");
            Eigen::ArrayXd draws(40000);
            for (double& draw : draws)
                draw = boost::random::gamma_distribution<double>{shape}(random);
            const Eigen::ArrayXd y = (r * draws).log1p();
            const double variance = (y - y.mean()).square().mean();
            const auto moments = detail::gamma_log_moments(shape, r);
            const float mean = detail::mean_log(Entries::Constant(1, static_cast<float>(shape)),
                                                Entries::Constant(1, static_cast<float>(r)))[0];
            CHECK(std::abs(mean - y.mean()) < 0.03 * std::sqrt(variance));
            CHECK(moments.variance / variance == doctest::Approx(1).epsilon(0.06));
            const Eigen::ArrayXd centred = draws - draws.mean();
            CHECK(moments.linearity ==
                  doctest::Approx((centred * y).mean() /
                                  std::sqrt(variance * centred.square().mean()))
                      .epsilon(0.02));
        }
    }
}

TEST_CASE("dispersions and reliabilities are those of the negative binomial that made the counts") {
    const std::array shapes{0.2, 1.0, 5.0};
    const std::array means{1.0, 8.0, 3000.0};
    Matrix counts(10, 6000);
    Matrix target = counts;
    Random random(1, "counts");
    for (Index c = 0; c < counts.cols(); ++c) {
        const double depth = std::exp(0.5 * random.normal());
        for (Index g = 0; g < 9; ++g) {
            const double level = boost::random::gamma_distribution<double>{
                shapes[g % 3], means[g / 3] / shapes[g % 3]}(random);
            counts(g, c) = draw_poisson(level * depth, random);
            target(g, c) = static_cast<float>(std::log1p(ModelOptions{}.log_gain * level));
        }
        counts(9, c) = target(9, c) =
            static_cast<float>(std::round(1e6 * depth));  // all other genes
    }
    const Counts source(counts);
    const PosteriorGenes genes =
        fit_posterior_genes(test::full_sample(source, {.depth = Depth::total}).molecules());
    Matrix posterior;
    FeatureExpander(genes.log_feature).fill(source.matrix(), {0, counts.cols()}, posterior);
    const Vector sqrt_reliability =
        standardize_rows(posterior).cwiseProduct(standardize_rows(target)).rowwise().sum();
    for (Index g = 0; g < 9; ++g) {
        CHECK(genes.gamma.shape[g] / shapes[g % 3] == doctest::Approx(1).epsilon(0.1));
        CHECK(std::abs(genes[g].sqrt_reliability - sqrt_reliability[g]) < 0.05);
    }
}

namespace {

Matrix written_out(const Feature& feature, const Counts& counts) {
    Matrix dense;
    FeatureExpander(feature).fill(counts.matrix(), {0, counts.cell_count()}, dense);
    return dense;
}

}  // namespace

TEST_CASE("the model's correlations, factors and scores are those of the written-out features") {
    const Counts counts = test::simulated(300, 800, 0.5);
    const Sample sample = test::full_sample(counts);
    const LatentModel model = fit_latent_model(sample);
    const PosteriorGenes& genes = *model.genes;
    const Matrix u = scaled_rows(written_out(genes.log_feature, counts), genes.log_scales());
    const Matrix observed = gram(u, {});
    CHECK(test::largest_gap(model.observed.times(Matrix::Identity(300, 300), {}), observed) < 1e-4);

    const detail::MatrixFreeOperator matrix_free(genes, sample.molecules());
    CHECK(test::largest_gap(matrix_free(Matrix::Identity(300, 37)), observed.leftCols(37)) < 1e-4);

    const auto factors =
        detail::whitened_factors(matrix_free, genes.gamma.order, genes.informative(), 799, 1, {});
    const auto exact = symmetric_eigen(observed, {});
    REQUIRE(factors.converged);
    REQUIRE(factors.eigenvalues.size() >= 2);
    CHECK(factors.eigenvalues.isApprox(exact.values.head(factors.eigenvalues.size()), 1e-2F));
    CHECK(std::abs(factors.projections.col(0).normalized().dot(exact.vectors.col(0))) > 0.999);

    const Matrix scores = product(u.transpose(), factors.weights, {});
    const Matrix v = standardize_rows(written_out(genes.linear_feature, counts));
    const auto sums = detail::ScorePass(genes, factors, {}).run(sample.molecules());
    CHECK(test::largest_gap(sums.linear_projections, product(v, scores, {})) < 1e-3);
}

TEST_CASE("the prior of the loadings shrinks noise, and more than one normal distribution does") {
    constexpr Index genes = 600;
    const Matrix truth = tabulate(genes, 2, [](Index g, Index k) { return g % 3 == k ? 0.9 : 0; });
    const Matrix seen = truth + 0.2F * normal_matrix(genes, 2, Random(1, "loadings"));
    const Matrix noise = Matrix::Constant(genes, 2, 0.04F);
    const std::vector<Indices> bands{all_indices(genes)};
    const detail::LoadingPrior prior(seen, noise, bands);
    const Matrix centred = seen.rowwise() - seen.colwise().mean();
    const float kept = 1 - 0.04F * genes / centred.col(0).squaredNorm();
    const Matrix normal = prior.fit(1, {}).mean;
    CHECK(test::largest_gap(normal.col(0), seen.col(0) - (1 - kept) * centred.col(0)) < 1e-3);
    CHECK((prior.fit(12, {}).mean - truth).squaredNorm() < 0.6 * (normal - truth).squaredNorm());
    CHECK(prior.fit(1, {}).variance(0, 0) == doctest::Approx(0.04 * kept).epsilon(0.01));
}

TEST_CASE("the matrix is the sum of the model's terms, written out densely") {
    const Simulation simulation({.genes = 300, .cells = 500, .density = 0.5, .modules = 20});
    const Sample sample = test::full_sample(collect(simulation));
    LatentModel model = fit_latent_model(sample, {{Kegg(simulation.modules()).kernel(sample)}});
    REQUIRE(model.sparse_loadings.factor_count() > 0);
    REQUIRE(model.prior_weights[0] > 0);
    const Matrix sparse = to_dense(model.sparse_loadings.by_gene());
    Matrix prior = to_full_matrix(model.prior_terms[0], 300, {});
    prior.diagonal() = model.prior_terms[0].diagonal;
    const Matrix residual =
        model.observed.times(Matrix::Identity(300, 300), {}) - gram(model.projections, {});
    Matrix expected =
        gram(model.loadings, {}) + gram(sparse.transpose(), {}) +
        gram(to_dense(model.pair_loadings.by_gene()).transpose(), {}) +
        static_cast<float>(model.prior_weights[0]) * prior +
        scaled_rows(scaled_rows(residual, model.residual_scale).transpose(), model.residual_scale);
    CHECK(test::largest_gap(expected.diagonal(), model.compute_diagonal()) < 1e-4);
    CHECK(expected.diagonal().maxCoeff() < 1);
    CHECK(symmetric_eigen(expected, {}).values.minCoeff() > -1e-4);
    expected.diagonal().setOnes();
    CHECK(test::largest_gap(to_correlation_matrix(std::move(model)), expected) < 1e-5);
}

TEST_CASE("the neighbours' mean under a kernel is that of the dense formula") {
    const Matrix factor = normal_matrix(300, 3, Random(1, "kernel"));
    const Matrix values = normal_matrix(300, 2, Random(1, "values"));
    Matrix kernel = gram(factor, {});
    kernel.diagonal().setZero();
    const Vector totals = kernel.cwiseAbs().rowwise().sum().array() + 0.1F;
    CHECK(
        test::largest_gap(
            detail::average_neighbours(factor_estimate("", factor), values, Vector::Ones(300), {}),
            scaled_rows(product(kernel, values, {}), totals.cwiseInverse())) < 1e-5);
}

TEST_CASE("a module too weak for an eigenvector is one sparse factor, and noise gives none") {
    const auto fit = [](const Indices& blocks) {
        return fit_latent_model(test::full_sample(Counts(test::draw_counts(test::draw_levels(
            {.genes = 1000, .cells = 500, .blocks = blocks, .correlation = 0.6, .mean = 1.5})))));
    };
    CHECK(fit({}).sparse_loadings.diagonal().sum() < 0.5);
    const LatentModel model = fit({6});
    CHECK(model.loadings.cols() == 0);
    const Vector communality = model.sparse_loadings.diagonal();
    CHECK(communality.head(6).minCoeff() > 0.25);
    CHECK(communality.tail(994).sum() < 0.5);
}

TEST_CASE("every member of the default is semidefinite with its diagonal") {
    const Counts counts(test::draw_counts(
        test::draw_levels({.genes = 120, .cells = 400, .blocks = {30, 4, 2}, .mean = 3})));
    Sample sample = test::full_sample(counts);
    Estimates members = LatentResidual::fit(sample);
    members.push_back(LatentFactors::fit(sample).front());
    for (const auto& member : members) {
        Matrix matrix = to_full_matrix(member, sample);
        matrix.diagonal() = member.diagonal;
        CHECK_MESSAGE(symmetric_eigen(matrix, {}).values.minCoeff() > -1e-4, member.name);
    }
}

TEST_CASE("the null variance of a pair is that of shuffling its cells within strata") {
    const Counts counts(test::draw_counts(test::draw_levels({.genes = 200, .cells = 600})));
    const Sample sample = test::full_sample(counts);
    const LatentModel model = fit_latent_model(sample);
    const Tile all{{0, 200}, {0, 200}};
    const Matrix deviates =
        model.null->deviates(all, model.observed[all], model.null->cumulants(all));
    const Matrix above = deviates.triangularView<Eigen::StrictlyUpper>();
    // The closure makes the test a little conservative among few genes.
    CHECK(above.squaredNorm() / (100 * 199) < 1.02);
    CHECK(above.squaredNorm() / (100 * 199) > 0.8);

    const Matrix u =
        scaled_rows(written_out(model.genes->log_feature, counts), model.genes->log_scales());
    const auto strata = detail::stratify(sample.molecules());
    MatrixD squares = MatrixD::Zero(2, std::ssize(strata.sizes));
    for (Index c = 0; c < 600; ++c)
        squares.col(strata.of_cell[c]) += u.col(c).head(2).cast<double>().cwiseAbs2();
    const double expected = sum_of(
        squares.cols(), [&](Index s) { return squares(0, s) * squares(1, s) / strata.sizes[s]; });
    CHECK(model.null->cumulants(all).variance(0, 1) / expected == doctest::Approx(1).epsilon(0.02));
}
