#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "scena/core/context.hpp"
#include "scena/core/error.hpp"
#include "scena/core/gene_names.hpp"
#include "scena/core/types.hpp"

namespace scena::inline SCENA_ABI {

/// Distinct gene names in a fixed order, with look-up by name.
class GeneIndex {
public:
    GeneIndex() = default;

    explicit GeneIndex(const std::vector<std::string>& names) {
        for (const auto& name : names) {
            const Index next = size();
            if (add(name) != next) throw InputError("the gene '", name, "' is listed twice");
        }
    }

    /// Returns the index of `name`, which is appended if it is new.
    Index add(std::string_view name) {
        if (2 * names_.size() >= slots_.size()) grow();
        const std::uint32_t hash = compute_hash(name);
        Slot& slot = slots_[find_slot(name, hash)];
        if (slot.position == absent) {
            names_.emplace_back(name);
            slot = {hash, static_cast<std::int32_t>(size() - 1)};
        }
        return slot.position;
    }

    /// Returns the index of the exact match of `name`, or `absent`.
    [[nodiscard]] Index find(std::string_view name) const {
        return slots_.empty() ? absent : slots_[find_slot(name, compute_hash(name))].position;
    }

    /// Records another name of a gene, such as its Ensembl or Entrez id, for `positions_in`.
    void add_alias(Index gene, std::string_view alias) {
        if (alias.empty() || alias == names_[gene]) return;
        if (aliases_.size() < names_.size()) aliases_.resize(names_.size());
        auto& known = aliases_[gene];
        if (std::find(known.begin(), known.end(), alias) == known.end()) known.emplace_back(alias);
    }

    [[nodiscard]] std::span<const std::string> aliases(Index gene) const {
        if (gene >= std::ssize(aliases_)) return {};
        return aliases_[gene];
    }

    /// Returns each gene's index in `source`, or `absent`. Exact names are matched first, then
    /// other spellings (see `gene_key`), then aliases. An ambiguous spelling matches nothing, and
    /// no gene of `source` is matched twice. A name in another letter case matches only if `source`
    /// follows that case convention throughout.
    [[nodiscard]] Indices positions_in(const GeneIndex& source) const {
        Indices positions(size(), absent);
        std::vector<bool> taken(source.size());
        const auto claim = [&](Index gene, Index position) {
            if (position == absent || positions[gene] != absent || taken[position]) return;
            positions[gene] = position;
            taken[position] = true;
        };
        for (Index g = 0; g < size(); ++g) claim(g, source.find(names_[g]));
        if (std::find(positions.begin(), positions.end(), absent) == positions.end()) {
            return positions;
        }
        const Positions keys = source.index_by_key();
        const auto convention = find_common_case_conventions(source.names_);
        Positions own_keys;
        for (Index g = 0; g < size(); ++g) insert_key(own_keys, names_[g], g);
        for (Index g = 0; g < size(); ++g) {
            const std::string key = gene_key(names_[g]);
            const Index found = look_up(keys, key);
            if (found == absent) continue;
            const std::string& source_name = source[found];
            const bool by_alias = gene_key(source_name) != key;
            if (by_alias || normalize_spelling(source_name) == normalize_spelling(names_[g]) ||
                ((convention & find_case_conventions(source_name)).any() &&
                 look_up(own_keys, key) == g)) {
                claim(g, found);
            }
        }
        for (Index g = 0; g < size(); ++g) {
            for (const auto& alias : aliases(g)) claim(g, look_up(keys, gene_key(alias)));
        }
        return positions;
    }

    [[nodiscard]] GeneIndex subset(const Indices& genes) const {
        GeneIndex kept(gather(names_, genes));
        for (Index g = 0; g < kept.size(); ++g) {
            for (const auto& alias : aliases(genes[g])) kept.add_alias(g, alias);
        }
        return kept;
    }

    [[nodiscard]] Index size() const { return std::ssize(names_); }
    [[nodiscard]] const std::string& operator[](Index gene) const { return names_[gene]; }
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

private:
    /// Open addressing. Reading STRING looks up 14 million names, and the nodes of an
    /// `unordered_map` would cost a cache miss each.
    struct Slot {
        std::uint32_t hash = 0;
        std::int32_t position = absent;
    };
    using Positions = std::unordered_map<std::string, Index>;

    static std::uint32_t compute_hash(std::string_view name) {
        return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
    }

    /// Returns the slot that holds `name`, or the empty slot in which to insert it.
    [[nodiscard]] std::size_t find_slot(std::string_view name, std::uint32_t hash) const {
        const std::size_t mask = slots_.size() - 1;
        for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
            const Slot slot = slots_[at];
            if (slot.position == absent || (slot.hash == hash && names_[slot.position] == name))
                return at;
        }
    }

    void grow() {
        for (const Slot slot : std::exchange(
                 slots_, std::vector<Slot>(std::max<std::size_t>(16, 2 * slots_.size())))) {
            if (slot.position != absent) slots_[find_slot(names_[slot.position], slot.hash)] = slot;
        }
    }

    static Index look_up(const Positions& positions, const std::string& key) {
        const auto found = positions.find(key);
        return found == positions.end() ? absent : found->second;
    }

    static void insert_key(Positions& keys, std::string_view name, Index gene) {
        Index& position = keys.try_emplace(gene_key(name), gene).first->second;
        if (position != gene) position = absent;
    }

    /// Maps each `gene_key` to its gene. Names take precedence over aliases; a key that two names,
    /// or two aliases, share maps to `absent`.
    [[nodiscard]] Positions index_by_key() const {
        Positions by_name;
        Positions by_alias;
        for (Index g = 0; g < size(); ++g) {
            insert_key(by_name, names_[g], g);
            for (const auto& alias : aliases(g)) insert_key(by_alias, alias, g);
        }
        by_name.merge(by_alias);
        return by_name;
    }

    std::vector<std::string> names_;
    /// May be shorter than `names_`, if the last genes have no aliases.
    std::vector<std::vector<std::string>> aliases_;
    std::vector<Slot> slots_;
};

/// Returns the index of the gene that matches `name`, or `absent`. Emits a note if the match is by
/// another spelling or an alias.
[[nodiscard]] inline Index find_gene(const GeneIndex& genes, const std::string& name,
                                     const Context& context = {}) {
    const Index gene = GeneIndex(std::vector{name}).positions_in(genes)[0];
    if (gene != absent && genes[gene] != name)
        context.note("took ", in_quotes(name), " as ", in_quotes(genes[gene]));
    return gene;
}

/// Returns `genes.positions_in(source)`. Throws `InputError` if under 2% of the genes match, which
/// indicates different kinds of identifier. `source_name` prefixes that message, and the note on
/// genes that were matched under another name.
[[nodiscard]] inline Indices match_genes(const GeneIndex& genes, const GeneIndex& source,
                                         std::string_view source_name,
                                         const Context& context = {}) {
    constexpr Index max_genes_per_match = 50;
    Indices positions = genes.positions_in(source);
    const Index matched = genes.size() - std::count(positions.begin(), positions.end(), absent);
    if (matched == 0 || matched * max_genes_per_match < std::min(genes.size(), source.size())) {
        throw InputError(source_name, " matches ", matched, " of the ", genes.size(),
                         " genes. Its names are like ", format_name_list(source.names()),
                         " and the data's are like ", format_name_list(genes.names()),
                         "; check the organism, or pass a table of ids and symbols as ",
                         setting("gene_map"));
    }
    Indices renamed;
    for (Index g = 0; g < genes.size(); ++g) {
        if (positions[g] != absent && source[positions[g]] != genes[g]) renamed.push_back(g);
    }
    if (!renamed.empty()) {
        context.note(source_name, ": ", renamed.size(), " matched under another spelling or id: ",
                     format_name_list(gather(genes.names(), renamed)), " as ",
                     format_name_list(gather(source.names(), gather(positions, renamed))));
    }
    return positions;
}

}  // namespace scena::inline SCENA_ABI
