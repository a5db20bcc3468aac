#pragma once

#include <array>
#include <optional>
#include <string>

#include "model/job.h"
#include "model/node.h"
#include "support/environment.h"

namespace shmemtune {

struct LauncherVariables {
    const char* rank_variable;
    const char* size_variable;  ///< Empty where it gives no plain count for this node.
};

/// The innermost first: torchrun often runs under mpirun, and mpirun inside a Slurm step.
inline constexpr std::array<LauncherVariables, 6> launchers{{
    {"LOCAL_RANK", "LOCAL_WORLD_SIZE"},
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"SLURM_LOCALID", ""},
}};

struct LocalRank {
    int rank;
    std::optional<int> size;
    std::string variable;
};

/// Throws UserError where no launcher has set one.
LocalRank local_rank(const Variables& environment);

/// This process's place in a plan for the whole node.
struct Seat {
    std::vector<int> gpus;  ///< The plan's binding.
    std::size_t pe;
    std::string assumption;  ///< Empty if the user stated the binding.
};

/// Without `--gpus`, a rank that sees one GPU has that one, and rank r of the others the r-th.
/// GPUs hidden from the rank join the node, so that all ranks solve the same problem.
Seat find_seat(Node& node, const Job& job, const LocalRank& rank, const Variables& environment);

}  // namespace shmemtune
