#pragma once

#include <mpi.h>

#include <algorithm>
#include <span>

#include "scena/core/reduction.hpp"

namespace scena::inline SCENA_ABI {

/// The ranks of an MPI job as a `Reduction`: pass `{.team = MpiReduction{}}` as the context on
/// every rank. The program initialises MPI, with at least MPI_THREAD_FUNNELED. The umbrella header
/// leaves this one out.
struct MpiReduction {
    MPI_Comm communicator = MPI_COMM_WORLD;

    [[nodiscard]] int rank() const {
        int own = 0;
        MPI_Comm_rank(communicator, &own);
        return own;
    }

    [[nodiscard]] int ranks() const {
        int count = 1;
        MPI_Comm_size(communicator, &count);
        return count;
    }

    void sum(std::span<float> values) const { sum(values, MPI_FLOAT); }
    void sum(std::span<double> values) const { sum(values, MPI_DOUBLE); }

private:
    /// Reduces in pieces, since MPI's counts are `int`. Rank 0 reduces and broadcasts:
    /// MPI_Allreduce may round differently on each rank, and the ranks could then take different
    /// branches.
    template <class T>
    void sum(std::span<T> values, MPI_Datatype type) const {
        constexpr std::size_t piece = std::size_t{1} << 24;
        for (std::size_t first = 0; first < values.size(); first += piece) {
            T* data = values.data() + first;
            const auto count = static_cast<int>(std::min(piece, values.size() - first));
            MPI_Reduce(rank() == 0 ? MPI_IN_PLACE : data, data, count, type, MPI_SUM, 0,
                       communicator);
            MPI_Bcast(data, count, type, 0, communicator);
        }
    }
};

}  // namespace scena::inline SCENA_ABI
