#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "scena/data/gene_loci.hpp"
#include "scena/data/network.hpp"

namespace scena::inline SCENA_ABI {

/// Why a pair may be correlated for a technical reason, such as reads that count for both genes.
enum class PairFlag : std::uint8_t {
    none,
    /// The genes overlap in the genome, or nearly so.
    overlapping,
    /// One is named as an antisense, intronic or read-through transcript or a pseudogene of the
    /// other.
    related_names,
    /// One is an antisense or clone-named transcript, and no factor explains the pair.
    unnamed_transcript,
    /// The counts covary more than the expression of two separate genes could make them.
    shared_reads,
};

/// The flag as edges.tsv has it.
[[nodiscard]] inline std::vector<std::string> list_pair_flag_names() {
    return {"", "overlapping genes", "related names", "antisense or clone-named", "shared reads"};
}

struct EdgeOptions {
    /// The false discovery rate over all pairs, by the weighted Benjamini-Hochberg procedure.
    double fdr = 0.05;
    /// Those of the highest score are kept.
    Index max_edges = 1'000'000;
    /// If not empty, only the pairs with one of these genes are listed and counted as significant.
    Indices of_genes = {};
    /// Where the genes lie in the genome, for `PairFlag::overlapping`.
    std::shared_ptr<const GeneLoci> loci = {};
};

struct TestedEdge {
    std::int32_t a;
    std::int32_t b;
    float correlation;
    /// The normal deviate of the same tail as the pair's statistic.
    float z;
    /// Two-sided. Like `fdr`, it stops at 1e-300; `z` goes on.
    double p;
    double fdr;
    /// A 95% interval for the correlation of the expression behind the counts: the default
    /// model's estimate ± 1.96 of its posterior standard errors, on Fisher's scale.
    float low = -1;
    float high = 1;
    /// The size of the correlation that is left when the largest factors are taken out, shrunk by
    /// its evidence.
    float score = 0;
    PairFlag flag = PairFlag::none;
};

struct EdgeList {
    /// By decreasing score, with the flagged pairs after all others.
    std::vector<TestedEdge> edges;
    /// All pairs within the false discovery rate, also those past `max_edges`.
    Index significant = 0;
    Index tested = 0;

    /// The unflagged pairs that rise together, weighted by their scores.
    [[nodiscard]] std::vector<Edge> positive_links() const {
        std::vector<Edge> links;
        for (const TestedEdge& edge : edges) {
            if (edge.z > 0 && edge.flag == PairFlag::none)
                links.push_back({edge.a, edge.b, edge.score});
        }
        return links;
    }
};

}  // namespace scena::inline SCENA_ABI
