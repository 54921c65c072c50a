#include <algorithm>
#include <cmath>
#include <utility>

#include "scena/analysis/louvain.hpp"
#include "scena/analysis/modules.hpp"
#include "scena/analysis/partners.hpp"
#include "scena/kernels/sparse_pairs.hpp"
#include "scena/linalg/correlation.hpp"
#include "scena/linalg/nnls.hpp"
#include "scena/linalg/partial_eigen.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

[[nodiscard]] inline bool have_common_neighbor(CellEntries a, CellEntries b) {
    for (Index i = 0, j = 0; i < a.size() && j < b.size(); ++(a.genes[i] < b.genes[j] ? i : j)) {
        if (a.genes[i] == b.genes[j]) return true;
    }
    return false;
}

/// Each gene's `count` heaviest links; a false one seldom lies in a triangle.
SCENA_DECLARED [[nodiscard]] inline std::vector<Edge> best_links(const SparseCells& links,
                                                                 Index count, bool in_triangles,
                                                                 const Context& context) {
    std::vector<Indices> lists(links.cell_count());
    parallel_for(context, links.cell_count(), [&](Index g, int) {
        const CellEntries own = links.cell(g);
        for (const Index k : order_decreasing(own.values)) {
            if (!in_triangles || have_common_neighbor(own, links.cell(own.genes[k])))
                lists[g].push_back(own.genes[k]);
            if (std::ssize(lists[g]) == count) break;
        }
    });
    std::vector<Edge> best = edges_from_lists(lists);
    for (Edge& edge : best) {
        edge.weight = 0;
        add_rows(links.cell(edge.a), {edge.b, 1}, 1, &edge.weight);
    }
    return best;
}

/// The non-negative coefficients of a variable that has the `covariances` with factors of unit
/// variance. Only the off-diagonal of `factor_correlation` is read.
SCENA_DECLARED [[nodiscard]] inline VectorD regress_on_factors(MatrixD factor_correlation,
                                                               const VectorD& covariances) {
    // Correlations that are corrected for attenuation need not be positive definite.
    constexpr double ridge = 0.02;
    factor_correlation = factor_correlation.cwiseMax(-1).cwiseMin(1);
    factor_correlation.diagonal().setConstant(1 + ridge);
    return nonnegative_least_squares(factor_correlation, covariances,
                                     VectorD::Zero(covariances.size()),
                                     VectorD::Ones(covariances.size()));
}

/// For each piece, whether it is only a mixture of larger ones: they leave less than
/// `min_uniqueness` of its variance unexplained. A piece of 30 genes or more is always kept,
/// such as the MHC class II genes that B cells and dendritic cells share.
SCENA_DECLARED [[nodiscard]] inline std::vector<bool> find_mixtures(const MatrixD& similarity,
                                                                    const VectorD& sizes,
                                                                    double min_uniqueness) {
    std::vector<bool> is_mixture(sizes.size());
    Indices kept;
    for (const Index piece : order_decreasing(sizes)) {
        if (sizes[piece] == 0) break;
        if (!kept.empty() && sizes[piece] < 30) {
            const VectorD covariances = similarity.col(piece)(kept).cwiseMin(1);
            is_mixture[piece] =
                1 - regress_on_factors(similarity(kept, kept), covariances).dot(covariances) <
                min_uniqueness;
        }
        if (!is_mixture[piece]) kept.push_back(piece);
    }
    return is_mixture;
}

/// Merges the two most similar pieces while their similarity exceeds `min_similarity`. Similarity
/// is the mean correlation between two pieces over the geometric mean of those within them, which
/// is 1 for pieces of one module however weak it is. The genes of a piece that is then only a
/// mixture of others become `absent`.
SCENA_DECLARED [[nodiscard]] inline Indices merge_similar_pieces(const Matrix& correlation,
                                                                 const Indices& piece_of,
                                                                 double min_similarity,
                                                                 const Context& context) {
    const auto pieces = members_by_label(piece_of);
    const Index count = std::ssize(pieces);
    // A gene weighs by its correlations within its piece.
    VectorD weight = VectorD::Zero(correlation.rows());
    VectorD sum = VectorD::Zero(count);
    VectorD squares = sum;
    parallel_for(context, count, [&](Index k, int) {
        for (const Index g : pieces[k]) {
            weight[g] = std::max(correlation.col(g)(pieces[k]).sum() - correlation(g, g), 1e-3F) /
                        static_cast<double>(pieces[k].size());
            sum[k] += weight[g];
            squares[k] += squared(weight[g]);
        }
    });
    MatrixD between = MatrixD::Zero(count, count);
    parallel_for(context, count, [&](Index k, int) {
        Vector with_piece = Vector::Zero(correlation.rows());
        for (const Index h : pieces[k]) {
            const float without_itself = with_piece[h];
            add_scaled(with_piece.data(), static_cast<float>(weight[h]), &correlation(0, h),
                       correlation.rows());
            with_piece[h] = without_itself;
        }
        for (Index g = 0; g < correlation.rows(); ++g) {
            if (piece_of[g] != absent) between(piece_of[g], k) += weight[g] * with_piece[g];
        }
    });
    DisjointSets joined(count);
    VectorD sizes = tabulate<double>(count, [&](Index k) { return pieces[k].size(); });
    MatrixD similarity;
    for (Index left = count; left > 0; --left) {
        const VectorD scale = tabulate<double>(count, [&](Index k) {
            return between(k, k) > 0 ? std::sqrt((1 - squares[k] / squared(sum[k])) / between(k, k))
                                     : 0;
        });
        similarity = scale.asDiagonal() * between * scale.asDiagonal();
        similarity.diagonal().setConstant(-1);
        Index from = 0;
        Index into = 0;
        if (similarity.maxCoeff(&from, &into) <= std::max(min_similarity, 0.0)) break;
        sizes[into] += std::exchange(sizes[from], 0);
        between.col(into) += between.col(from);
        between.row(into) += between.row(from);
        between.col(from).setZero();
        between.row(from).setZero();
        sum[into] += sum[from];
        squares[into] += squares[from];
        joined.join(from, into);
    }
    Indices membership = piece_of;
    const auto is_mixture = find_mixtures(similarity, sizes, 1.5 * (1 - min_similarity));
    for (Index& label : membership) {
        if (label != absent) label = is_mixture[joined.root(label)] ? absent : joined.root(label);
    }
    return number_by_size(membership);
}

SCENA_DECLARED inline void drop_small_modules(Indices& membership, Index min_size) {
    for (const Indices& genes : members_by_label(membership)) {
        if (std::ssize(genes) >= min_size) continue;
        for (const Index g : genes) membership[g] = absent;
    }
    membership = number_by_size(membership);
}

/// Keeps each gene in its module if it has the links and the correlation, and else gives it the
/// module that it fits best, if any.
SCENA_DECLARED [[nodiscard]] inline Indices refine_membership(const Matrix& correlation,
                                                              const SparseCells& links,
                                                              const Indices& membership,
                                                              float min_correlation,
                                                              const Context& context) {
    const auto members = members_by_label(membership);
    Indices settled(membership.size(), absent);
    parallel_for(context, std::ssize(membership), [&](Index g, int) {
        Indices linked(members.size(), 0);
        for (const Index partner : links.cell(g).genes) {
            if (membership[partner] != absent) ++linked[membership[partner]];
        }
        float best = 0;
        for (Index m = 0; m < std::ssize(members); ++m) {
            const bool own = m == membership[g];
            const Index others = std::ssize(members[m]) - (own ? 1 : 0);
            if (linked[m] < std::min<Index>(2, others)) continue;
            const float mean =
                (correlation.col(g)(members[m]).sum() - (own ? correlation(g, g) : 0)) /
                static_cast<float>(others);
            if (mean < min_correlation || (!own && mean <= best)) continue;
            settled[g] = m;
            best = mean;
            if (own) break;
        }
    });
    return settled;
}

SCENA_DECLARED [[nodiscard]] inline Modules describe_modules(const Matrix& correlation,
                                                             const SparseCells& links,
                                                             Indices membership,
                                                             const Context& context) {
    auto members = members_by_label(membership);
    Modules modules{std::move(membership), Matrix::Zero(correlation.rows(), std::ssize(members)),
                    Vector::Zero(correlation.rows())};
    for (Index m = 0; m < std::ssize(members); ++m) {
        const Indices& genes = members[m];
        const auto first = partial_eigen(Matrix(correlation(genes, genes)), 1, {}, context);
        modules.loadings.col(m)(genes) = first.vectors.col(0);
        const Vector connectivity = tabulate(std::ssize(genes), [&](Index i) {
            const CellEntries own = links.cell(genes[i]);
            return sum_of(own.size(), [&](Index k) {
                return modules.membership[own.genes[k]] == m ? own.values[k] : 0;
            });
        });
        modules.centrality(genes) = connectivity / std::max(connectivity.maxCoeff(), 1e-30F);
        modules.ranked.push_back(gather(genes, order_decreasing(connectivity)));
    }
    return modules;
}

/// The covariances of the modules' factors, at unit variance, with the genes and with each other.
struct FactorCovariances {
    /// Modules x genes.
    MatrixD with_genes;
    MatrixD between;
};

/// A gene's own term is left out of its module's eigengene, which would otherwise share its noise.
SCENA_DECLARED [[nodiscard]] inline FactorCovariances compute_factor_covariances(
    const Matrix& correlation, const Modules& modules, const Context& context) {
    const Index count = std::ssize(modules.ranked);
    MatrixD with_genes(count, correlation.rows());
    parallel_for(context, count, [&](Index m, int) {
        Vector sum = Vector::Zero(correlation.rows());
        for (const Index g : modules.ranked[m])
            add_scaled(sum.data(), modules.loadings(g, m), &correlation(0, g), sum.size());
        double variance = 0;
        for (const Index g : modules.ranked[m]) {
            const float weight = modules.loadings(g, m);
            sum[g] = (sum[g] - weight * correlation(g, g)) / std::max(1 - weight * weight, 1e-3F);
            variance += weight * sum[g];
        }
        with_genes.row(m) = sum.cast<double>() / std::sqrt(std::max(variance, 1e-6));
    });
    MatrixD between = MatrixD::Zero(count, count);
    for (Index m = 0; m < count; ++m) {
        for (const Index g : modules.ranked[m])
            between.col(m) += modules.loadings(g, m) * with_genes.col(g);
        between.col(m) /= std::max(between(m, m), 1e-3);
    }
    return {std::move(with_genes), std::move(between)};
}

/// Fills in `modules.members`. A gene is regressed on its main module and on those that it has at
/// least three links to.
SCENA_DECLARED inline void fit_memberships(Modules& modules, const Matrix& correlation,
                                           const SparseCells& links, double min_loading,
                                           const Context& context) {
    constexpr Index min_links = 3;
    const Index count = std::ssize(modules.ranked);
    const FactorCovariances covariances = compute_factor_covariances(correlation, modules, context);
    MatrixD loadings = MatrixD::Zero(count, correlation.rows());
    parallel_for(context, correlation.rows(), [&](Index g, int) {
        const Index own = modules.membership[g];
        if (own == absent) return;
        Indices link_counts(count, 0);
        for (const Index partner : links.cell(g).genes) {
            if (modules.membership[partner] != absent) ++link_counts[modules.membership[partner]];
        }
        Indices used =
            indices_where(count, [&](Index m) { return m == own || link_counts[m] >= min_links; });
        // Refits without the small loadings, so that correlated modules do not share them out.
        for (const double cutoff : {min_loading / 2, min_loading, 0.0}) {
            loadings.col(g).setZero();
            loadings.col(g)(used) = regress_on_factors(covariances.between(used, used),
                                                       covariances.with_genes.col(g)(used));
            std::erase_if(used, [&](Index m) { return m != own && loadings(m, g) < cutoff; });
        }
        loadings(own, g) = std::max(loadings(own, g), 0.01);
    });
    for (Index m = 0; m < count; ++m) {
        auto& members = modules.members.emplace_back();
        for (const Index g : modules.ranked[m]) members.push_back({g, loadings(m, g)});
        for (const Index g : order_decreasing(VectorD(loadings.row(m)))) {
            if (loadings(m, g) <= 0) break;
            if (modules.membership[g] != m) members.push_back({g, loadings(m, g)});
        }
    }
}

/// The main modules, with each gene moved to the module of its highest loading if that is over
/// twice its loading on its own.
SCENA_DECLARED [[nodiscard]] inline Indices reassign_by_loading(const Modules& modules) {
    Indices membership = modules.membership;
    std::vector<double> best(membership.size(), 0);
    for (Index m = 0; m < std::ssize(modules.members); ++m) {
        for (const auto [gene, loading] : modules.members[m]) {
            const double merit = modules.membership[gene] == m ? 2 * loading : loading;
            if (merit <= best[gene]) continue;
            best[gene] = merit;
            membership[gene] = m;
        }
    }
    return membership;
}

}  // namespace detail

SCENA_DEFINED Modules find_supported_modules(const GeneMatrix& correlation, std::vector<Edge> links,
                                             const ModuleOptions& options, const Context& context) {
    const Matrix& values = correlation.values;
    require_symmetric(values, "the correlation matrix", context);
    const Index min_size =
        options.smallest_module > 0 ? std::max<Index>(options.smallest_module, 2) : 4;
    std::erase_if(links,
                  [&](const Edge& link) { return values(link.a, link.b) < options.weakest; });
    for (Edge& link : links) link.weight = std::max(link.weight, 1e-3F);
    const SparseCells partners = symmetric_sparse(values.rows(), links);
    const Network graph{correlation.genes,
                        detail::best_links(partners, options.partners, min_size > 2, context)};
    // Compensates for modularity's resolution limit, about the square root of the graph's size.
    const auto linked = static_cast<double>(
        std::ranges::count_if(degrees(graph), [](Index degree) { return degree > 0; }));
    // A fixed seed makes the modules independent of `context.seed`.
    Context fixed = context;
    fixed.seed = 0;
    Indices membership =
        Louvain{{options.resolution * std::max(std::min(std::sqrt(linked) / 2, linked / 100), 1.0)}}
            .find(graph, fixed)
            .membership;
    detail::drop_small_modules(membership, 2);
    membership =
        detail::merge_similar_pieces(values, membership, 1 - 0.1 / options.resolution, context);
    detail::drop_small_modules(membership, std::min<Index>(min_size, 3));
    membership = detail::refine_membership(values, partners, membership, options.weakest, context);
    detail::drop_small_modules(membership, min_size);
    const auto fit = [&] {
        Modules modules = detail::describe_modules(values, partners, membership, fixed);
        detail::fit_memberships(modules, values, partners, options.min_loading, context);
        return modules;
    };
    Modules first = fit();
    membership = detail::reassign_by_loading(first);
    if (membership == first.membership) return first;
    detail::drop_small_modules(membership, min_size);
    return fit();
}

SCENA_DEFINED Modules find_modules(const GeneMatrix& correlation, const ModuleOptions& options,
                                   const Context& context) {
    require_symmetric(correlation.values, "the correlation matrix", context);
    ModuleOptions untested = options;
    if (options.smallest_module == 0) untested.smallest_module = 10;
    return find_supported_modules(
        correlation,
        partner_network(correlation, 2 * options.partners, options.weakest, context).edges,
        untested, context);
}

}  // namespace scena::inline SCENA_ABI
