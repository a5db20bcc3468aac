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

/// What the program's files show of the NVSHMEM that it loads.
struct ProgramLinkage {
    std::optional<Installation> nvshmem;  ///< Its `found_by` is the program that links it.
    bool runs_python = false;
};

/// All that a space is planned from.
struct SpaceRequest {
    std::vector<AskedFactor> asked;
    bool is_automatic = false;
    std::vector<std::string> kept;

    Variables environment;  ///< The baseline's.
    ProgramText program;
    ProgramLinkage linkage;
    LaunchShape shape;
    bool has_build = false;
    std::optional<int> architecture;  ///< 90 for `--arch sm_90`.

    /// At least one. Their settings are replaced by the launches': the environment and these files.
    std::vector<Node> nodes;
    std::vector<ConfigFile> config_files;
    std::vector<ConfigFile> searched_files;  ///< Those that `--env NVSHMEM_CONF_FILE` lists.
    Job job;

    [[nodiscard]] bool searches_nvshmem() const {
        return is_automatic || std::ranges::any_of(asked, [](const AskedFactor& factor) {
                   return factor.name.starts_with(setting_prefix);
               });
    }
};

/// Throws UserError for factors that cannot be meant as they are written.
PlannedSpace plan_space(SpaceRequest request);

}  // namespace shmemtune::tune
