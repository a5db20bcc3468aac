#pragma once

#include "advice/space/launch_shape.h"
#include "advice/space/planned_space.h"
#include "advice/space/program_text.h"
#include "model/job.h"
#include "model/node.h"

namespace shmemtune::tune {

inline constexpr std::string_view transport_factor = "transport";
inline constexpr std::string_view nics_factor = "nics";
inline constexpr std::string_view all_collectives = "collectives";  ///< For --keep.

/// One --param or --env.
struct AskedFactor {
    std::string name;
    std::vector<std::optional<std::string>> values;  ///< None for `unset`.
    bool is_parameter = false;
};

/// All that a space is planned from.
struct SpaceRequest {
    std::vector<AskedFactor> asked;
    bool is_automatic = false;
    std::vector<std::string> kept;

    Variables environment;  ///< The baseline's.
    ProgramText program;
    LaunchShape shape;

    /// At least one. Their settings are replaced by the launches': the environment and these files.
    std::vector<Node> nodes;
    std::vector<ConfigFile> config_files;
    std::vector<ConfigFile> searched_files;  ///< Those that `--env NVSHMEM_CONF_FILE` lists.
    Job job;
};

/// Throws UserError for factors that cannot be meant as they are written.
PlannedSpace plan_space(SpaceRequest request);

}  // namespace shmemtune::tune
