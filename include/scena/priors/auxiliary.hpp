#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "scena/model/single_estimate.hpp"

namespace scena::inline SCENA_ABI {

/// Turns a source of prior knowledge into estimates. It has
///
/// - `name`, the name of its estimate;
/// - `convert(positions, context)`, the paper's estimate;
/// - `semidefinite(positions, context)`, a form of it with a `diagonal`;
/// - `kernel_bytes(genes)`, the memory of that form,
///
/// where `positions` gives each wanted gene's place in the source, or `absent`. A gene that the
/// source lacks gets zeros.
template <class C>
concept Converter = requires(const C& converter, const Indices& positions, const Context& context) {
    { C::name } -> std::convertible_to<std::string>;
    { converter.convert(positions, context) } -> std::same_as<SingleEstimate>;
    { converter.semidefinite(positions, context) } -> std::same_as<SingleEstimate>;
    { converter.kernel_bytes(Index{}) } -> std::convertible_to<double>;
};

/// What the sources of prior knowledge share. `Derived` is a `Converter`.
template <class Derived, class Data>
class Auxiliary {
public:
    /// `origin`, such as a file's name, is for messages.
    // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): each source inherits it as its own
    explicit Auxiliary(Data data, std::string origin = Derived::name)
        : data_(std::make_shared<const Data>(std::move(data))), origin_(std::move(origin)) {}

    [[nodiscard]] const std::string& origin() const { return origin_; }
    [[nodiscard]] const std::shared_ptr<const Data>& shared_data() const { return data_; }
    [[nodiscard]] const Data& data() const { return *data_; }

    /// Each gene's place in the source; throws if hardly any is there.
    [[nodiscard]] Indices match(const GeneIndex& genes, const Context& context = {}) const {
        return match_genes(genes, source_genes(), origin_, context);
    }

    /// The same for a sample's genes. A calibration's few may miss a small source by chance.
    [[nodiscard]] Indices positions(const Sample& sample) const {
        return sample.is_derived() ? sample.genes().positions_in(source_genes())
                                   : match(sample.genes());
    }

    /// The source as a correlation matrix of these genes, with no counts involved.
    [[nodiscard]] Matrix correlation(const GeneIndex& genes, const Context& context = {}) const {
        return to_full_matrix(derived().convert(match(genes), context), genes.size(), context);
    }

    [[nodiscard]] Estimates fit(Sample& sample) const {
        return {*sample.cache().get(
            [&] { return as_prior(derived().convert(positions(sample), sample.context())); },
            data_)};
    }

    /// The positive semidefinite form, for `PriorKernel`.
    [[nodiscard]] SingleEstimate kernel(const Sample& sample) const {
        return as_prior(derived().semidefinite(positions(sample), sample.context()));
    }

    [[nodiscard]] double peak_bytes(Index genes, Index /*cells*/,
                                    const Context& /*context*/) const {
        return derived().kernel_bytes(genes);
    }

private:
    [[nodiscard]] const Derived& derived() const {
        static_assert(
            Converter<Derived>,
            "a source of prior knowledge needs a `name` and the const members "
            "`scena::SingleEstimate convert(const scena::Indices&, const scena::Context&)`, "
            "`semidefinite` of the same form, and `double kernel_bytes(scena::Index genes)`");
        return static_cast<const Derived&>(*this);
    }

    [[nodiscard]] const GeneIndex& source_genes() const {
        if constexpr (requires { data_->genes(); }) {
            return data_->genes();
        } else {
            return data_->genes;
        }
    }

    static SingleEstimate as_prior(SingleEstimate estimate) {
        estimate.name = Derived::name;
        estimate.prior = true;
        return estimate;
    }

    std::shared_ptr<const Data> data_;
    std::string origin_;
};

namespace detail {

/// For each gene of a source, the wanted gene that it is, or `absent`.
[[nodiscard]] inline Indices invert_positions(const Indices& positions, Index source_size) {
    Indices requested(source_size, absent);
    for (Index g = 0; g < std::ssize(positions); ++g) {
        if (positions[g] != absent) requested[positions[g]] = g;
    }
    return requested;
}

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
