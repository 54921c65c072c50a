#pragma once

#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

/// The constants of the default estimate and of the test of pairs. docs/estimator.md has the
/// formulas in which they stand, and what each is worth.
struct ModelOptions {
    /// No gene is taken to have a smaller squared coefficient of variation when depth is estimated,
    /// so that none holds more than the weight of 1 / this many counts.
    double least_dispersion = 0.02;
    /// One count adds to its cell's depth at most this multiple of (1 + what it is expected to).
    double depth_bound = 5;
    /// Values are taken as amplified above this many per detected molecule. UMI counts of the most
    /// variable genes in deep cells reach 5; read counts start at about 15.
    double least_gain = 6;

    /// K of the target ln(1 + K λ): its floor lies at a thousandth of a count, so that the target
    /// is log expression in effect.
    double log_gain = 1000;
    /// This many genes of like mean share a prior for their dispersion and their loadings.
    Index band_size = 200;

    /// The part of log expression that is not linear in expression is hardly seen in shallow
    /// counts. Where its reliability is s, it is extrapolated by s / (s + penalty): for one gene,
    /// and for the median gene of a band.
    double nonlinear_penalty = 0.2;
    double pooled_nonlinear_penalty = 0.01;
    /// What is not extrapolated is taken to behave as under log-normal expression. That is an
    /// assumption, so it gets the weight cells / (cells + this).
    double lognormal_cells = 1500;
    /// How far an extrapolated loading also adds to the gene's variance.
    double extrapolated_variance = 1.5;

    /// Rounds in which the factors and each gene's unique variance are fitted in turn.
    int factor_rounds = 2;
    /// Normal components of the empirical Bayes prior on the loadings.
    Index loading_components = 12;
    /// The bound on the share of a gene's variance that factors explain is halfway down to
    /// `least_communality` where that variance is this many standard errors of counting noise.
    double variance_evidence = 12;
    double least_communality = 0.25;
    /// The strongest residual pairs from which sparse factors start, for each gene on average.
    Index pairs_per_gene = 10;

    /// Dividing by an estimated depth correlates independent genes by about this much, so the test
    /// adds it to the null distribution. It matters past some 100,000 cells.
    double negligible_correlation = 0.01;
    /// Edges are ranked by the partial correlation of R + this × I: a factor with a larger
    /// eigenvalue is mostly taken out.
    double ranking_ridge = 15;
};

}  // namespace scena::inline SCENA_ABI
