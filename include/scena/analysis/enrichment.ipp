#include "scena/analysis/enrichment.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// KEGG numbers its maps of diseases 05xxx, 0493x to 0495x and, for drug resistance, 015xx.
[[nodiscard]] inline bool is_disease_map(std::string_view id) {
    const auto digits = id.find_first_of("0123456789");
    if (digits == std::string_view::npos || id.size() - digits != 5 || digits < 3 ||
        id[digits - 1] < 'a' || id[digits - 1] > 'z')
        return false;
    const std::string_view number = id.substr(digits);
    return number.starts_with("05") || number.starts_with("015") ||
           (number >= "04930" && number <= "04950");
}

/// Among few analysed genes, a set that merely contains the ribosome is as significant as the
/// ribosome. So sets are ranked by Dice's overlap of the group with the whole set. Maps of diseases
/// are put together from other pathways, and come after those.
SCENA_DECLARED inline void choose_specific_sets(std::vector<Enrichment>& found, double fdr) {
    std::vector<Enrichment*> ranked;
    for (Enrichment& each : found) {
        if (each.fdr < fdr) ranked.push_back(&each);
    }
    sort_by_key(ranked, [](const Enrichment* each) {
        return -static_cast<double>(each->genes.size()) /
               static_cast<double>(each->group_size + each->full_set_size);
    });
    sort_by_key(ranked, [](const Enrichment* each) {
        return 2 * each->group + (is_disease_map(each->id) ? 1 : 0);
    });
    std::vector<const Enrichment*> kept;
    for (Enrichment* each : ranked) {
        if (!kept.empty() && kept.front()->group != each->group) kept.clear();
        const auto better = std::ranges::find_if(kept, [&](const Enrichment* other) {
            const auto shared = std::ranges::count_if(
                each->genes, [&](Index g) { return std::ranges::binary_search(other->genes, g); });
            return 3 * shared >= 2 * std::ssize(each->genes);
        });
        if (better != kept.end()) {
            each->explained_by = (*better)->id;
            continue;
        }
        each->names_group = 2 * std::ssize(each->genes) >= each->group_size &&
                            !is_disease_map(each->id) &&
                            std::ranges::none_of(kept, &Enrichment::names_group);
        kept.push_back(each);
    }
}

}  // namespace detail

SCENA_DEFINED double hypergeometric_tail(Index hits, Index marked, Index drawn, Index total) {
    // Each count's probability follows from the one before; the unknown first factor cancels.
    const Index lowest = std::max<Index>(0, marked + drawn - total);
    if (hits <= lowest) return 1;
    Eigen::ArrayXd logs = Eigen::ArrayXd::Zero(std::min(marked, drawn) - lowest + 1);
    for (Index k = lowest; k < std::min(marked, drawn); ++k) {
        logs[k + 1 - lowest] = logs[k - lowest] + std::log((marked - k) * (drawn - k)) -
                               std::log((k + 1) * (total - marked - drawn + k + 1));
    }
    if (hits - lowest >= logs.size()) return 0;
    const Eigen::ArrayXd weights = (logs - logs.maxCoeff()).exp();
    return std::max(weights.tail(logs.size() - (hits - lowest)).sum() / weights.sum(),
                    std::numeric_limits<double>::min());
}

SCENA_DEFINED std::vector<Enrichment> enrichment(const GeneIndex& genes, const Indices& groups,
                                                 const GeneSets& sets,
                                                 const EnrichmentOptions& options,
                                                 const Context& context) {
    const Indices in_sets = match_genes(genes, sets.genes, "the collection of gene sets", context);
    Indices analysed(sets.genes.size(), absent);
    for (Index g = 0; g < genes.size(); ++g) {
        if (in_sets[g] != absent) analysed[in_sets[g]] = g;
    }
    const auto members = members_by_label(groups);
    const Indices tested = indices_where(std::ssize(members), [&](Index group) {
        return std::ssize(members[group]) >= options.smallest_group;
    });
    std::vector<Enrichment> found;
    double tests = 0;
    for (const GeneSet& set : sets.sets) {
        Indices present = gather(analysed, set.members);
        std::erase(present, absent);
        if (std::ssize(present) < options.smallest_set) continue;
        sort_indices(present);
        tests += static_cast<double>(tested.size());
        for (const Index group : tested) {
            Indices shared = present;
            std::erase_if(shared, [&](Index g) { return groups[g] != group; });
            if (shared.empty()) continue;
            const Index size = std::ssize(members[group]);
            found.push_back(
                {group, set.id, set.description, shared, size, std::ssize(present),
                 hypergeometric_tail(std::ssize(shared), std::ssize(present), size, genes.size()),
                 1, std::ssize(set.members)});
        }
    }
    sort_by_key(found, [](const Enrichment& each) { return each.p; });
    double minimum = 1;
    for (std::size_t rank = found.size(); rank > 0; --rank) {
        found[rank - 1].fdr = minimum =
            std::min(minimum, found[rank - 1].p * tests / static_cast<double>(rank));
    }
    detail::choose_specific_sets(found, options.fdr);
    return found;
}

}  // namespace scena::inline SCENA_ABI
