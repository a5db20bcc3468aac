#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/environment.h"

namespace shmemtune::tune {

/// What a launcher's flags and the allocation make plain. All else stays unknown.
struct LaunchShape {
    std::optional<int> nodes;
    std::optional<int> pes;
    std::optional<int> local_pes;
    bool may_run_elsewhere = false;    ///< This machine need not be one of the job's nodes.
    bool is_one_node_assumed = false;  ///< Only because mpirun is given no hosts.
};

/// `launcher` holds the words before the program's name, and is empty without a launcher.
LaunchShape shape_of_launch(const std::vector<std::string>& launcher, const Variables& environment);

}  // namespace shmemtune::tune
