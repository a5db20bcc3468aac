#pragma once

#include "measure/launch/launcher.h"

namespace shmemtune {

/// A launcher's family decides its flags, and how its ranks find each other.
enum class Family { unknown, slurm, hydra, open_mpi, open_shmem };

/// A program of the site's that starts the ranks.
struct SiteTool {
    Family family = Family::unknown;
    /// The program alone, to which the flags are added; or the user's command, with placeholders.
    CommandLine command;
    bool is_custom = false;
    bool has_pmi2 = true;  ///< Of srun.
    std::vector<std::string> hosts;
    int nodes = 1;
};

std::unique_ptr<Launcher> site_launcher(SiteTool tool, const Variables& environment);

}  // namespace shmemtune
