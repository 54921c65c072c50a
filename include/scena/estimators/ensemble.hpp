#pragma once

#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "scena/model/single_estimate.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

inline void append(Estimates& all, Estimates more) {
    for (auto& estimate : more) all.push_back(std::move(estimate));
}

}  // namespace detail

/// Combines estimators that are fixed at compile time.
template <class... Members>
class Ensemble {
    static_assert((Estimator<Members> && ...),
                  "each member of an Ensemble needs `scena::Estimates fit(scena::Sample&) const`; "
                  "wrap an imputer as scena::Imputed{imputer}");

public:
    explicit Ensemble(Members... members) : members_(std::move(members)...) {}

    [[nodiscard]] Estimates fit(Sample& sample) const {
        Estimates all;
        std::apply([&](const auto&... member) { (detail::append(all, member.fit(sample)), ...); },
                   members_);
        return all;
    }

    [[nodiscard]] double peak_bytes(Index genes, Index cells, const Context& context) const {
        return std::apply(
            [&](const auto&... member) {
                return (0.0 + ... + estimator_bytes(member, genes, cells, context));
            },
            members_);
    }

private:
    std::tuple<Members...> members_;
};

/// Combines estimators that are chosen at run time.
class EstimatorList {
public:
    template <Estimator E>
    EstimatorList& add(E estimator) {
        const auto held = std::make_shared<const E>(std::move(estimator));
        members_.push_back({[held](Sample& sample) { return held->fit(sample); },
                            [held](Index genes, Index cells, const Context& context) {
                                return estimator_bytes(*held, genes, cells, context);
                            }});
        return *this;
    }

    [[nodiscard]] Estimates fit(Sample& sample) const {
        Estimates all;
        for (const auto& member : members_) detail::append(all, member.fit(sample));
        return all;
    }

    SCENA_DECLARED [[nodiscard]] double peak_bytes(Index genes, Index cells,
                                                   const Context& context) const {
        double bytes = 0;
        for (const auto& member : members_) bytes += member.peak_bytes(genes, cells, context);
        return bytes;
    }

private:
    struct Member {
        std::function<Estimates(Sample&)> fit;
        std::function<double(Index, Index, const Context&)> peak_bytes;
    };

    std::vector<Member> members_;
};

}  // namespace scena::inline SCENA_ABI
