#pragma once

#include <string_view>
#include <vector>

#include "scena/model/edge_list.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Recognises pairs of genes that can share reads, by their names and loci.
class PairFlagger {
public:
    PairFlagger(const GeneIndex& genes, const GeneLoci* annotation) : loci_(genes.size()) {
        for (const std::string& name : genes.names()) {
            names_.push_back(lower_case(name));
            stems_.push_back(get_stem(names_.back()));
            is_unnamed_.push_back(is_unnamed_transcript(names_.back()));
        }
        if (annotation == nullptr) return;
        const Indices indices = genes.positions_in(annotation->genes);
        for (Index g = 0; g < genes.size(); ++g) {
            if (indices[g] != absent) loci_[g] = &annotation->loci[indices[g]];
        }
    }

    /// For a positive correlation. `is_specific` says that the dense factors explain under half of
    /// it.
    [[nodiscard]] PairFlag flag_pair(Index a, Index b, bool is_specific) const {
        // Annotations end transcripts early, and 3' reads run on into a neighbour.
        constexpr Index max_gap = 1000;
        const Locus* const x = loci_[a];
        const Locus* const y = loci_[b];
        if (x != nullptr && y != nullptr && x->start <= y->end + max_gap &&
            y->start <= x->end + max_gap && x->chromosome == y->chromosome &&
            !is_one_of(lower_case(x->chromosome), {"chrm", "mt", "chrmt", "m"}))
            return PairFlag::overlapping;
        if (names_[a][0] == names_[b][0] &&
            (stems_[a] == stems_[b] || is_read_through(names_[a], names_[b]) ||
             is_read_through(names_[b], names_[a])))
            return PairFlag::related_names;
        const bool are_apart = x != nullptr && y != nullptr;
        return is_specific && !are_apart && (is_unnamed_[a] || is_unnamed_[b])
                   ? PairFlag::unnamed_transcript
                   : PairFlag::none;
    }

private:
    [[nodiscard]] static std::string_view strip_digits(std::string_view name) {
        return name.substr(0, name.find_last_not_of("0123456789") + 1);
    }

    /// The name without the ending of a derived transcript: DPYD-AS1, KCNQ1OT1, COX6A1P2, Rps2-ps5.
    [[nodiscard]] static std::string get_stem(std::string_view name) {
        const std::string_view bare = strip_digits(name);
        for (const std::string_view ending : {"-as", "-it", "-ot", "-dt", "-ps"}) {
            if (bare.ends_with(ending))
                return std::string(bare.substr(0, bare.size() - ending.size()));
        }
        // These endings also end ordinary symbols, such as FOXP3, so a digit must come before them.
        for (const std::string_view ending : {"p", "ot", "os", "ap"}) {
            if (!bare.ends_with(ending) || bare.size() <= ending.size() + 2) continue;
            const std::string_view stem = bare.substr(0, bare.size() - ending.size());
            if (strip_digits(stem).size() == stem.size() ||
                (ending != "os" && bare.size() == name.size()))
                continue;
            return std::string(ending == "ap" ? bare.substr(0, bare.size() - 1) : stem);
        }
        return std::string(name);
    }

    /// NME1-NME2 of NME1.
    [[nodiscard]] static bool is_read_through(std::string_view name, std::string_view gene) {
        return name.size() > gene.size() + 3 && name.starts_with(gene) && name[gene.size()] == '-';
    }

    /// RP11-34P13.7, CTD-2201E18.3, AC004540.1, Gm26917, or an antisense or overlapping transcript.
    [[nodiscard]] static bool is_unnamed_transcript(std::string_view name) {
        const std::string_view bare = strip_digits(name);
        const std::string_view prefix = strip_digits(name.substr(0, name.find_first_of("-.")));
        const bool is_clone = bare.ends_with('.') && (name.find('-') != std::string_view::npos ||
                                                      prefix.size() + 5 <= bare.size());
        return is_clone || (bare == "gm" && name.size() >= 6) || bare.ends_with("-as") ||
               bare.ends_with("-ot") || bare.ends_with("-it");
    }

    std::vector<std::string> names_;
    std::vector<std::string> stems_;
    std::vector<bool> is_unnamed_;
    std::vector<const Locus*> loci_;
};

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
