#include "../command.hpp"
#include "scena/core/mpi_reduction.hpp"

/// Linked with the command's own code, this makes scena-mpi.

namespace scena::cli {

namespace {

Communicator join_mpi() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    return MpiReduction{};
}

[[maybe_unused]] const bool mpi_installed = (launcher() = {join_mpi, [] { MPI_Finalize(); }}, true);

}  // namespace

}  // namespace scena::cli
