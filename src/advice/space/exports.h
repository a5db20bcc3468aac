#pragma once

#include "advice/space/planned_space.h"
#include "model/settings.h"

/// A candidate as what a launch, a shell or a config file needs.
namespace shmemtune::tune {

/// `environment` with every searched variable set or unset, those at their baseline too.
Variables environment_of(const SearchSpace& space, const Candidate& candidate,
                         Variables environment);

/// What fills each `{NAME}`.
Variables parameters_of(const SearchSpace& space, const Candidate& candidate);

/// Each factor's name and label, as the JSON's `best`. A factor that stands for several variables,
/// as `transport` does, is followed by those that it sets.
Assignments values_of(const SearchSpace& space, const Candidate& candidate);

/// Only what differs from the baseline.
Exports changes_of(const SearchSpace& space, const Candidate& candidate);

/// What the user is told to export and unset: the changes, and the settings of the baseline's
/// environment that they need in order to act.
Exports exports_of(const PlannedSpace& planned, const Candidate& candidate);

struct ConfigText {
    std::string text;                    ///< Empty if the file would set nothing: then write none.
    std::vector<std::string> omissions;  ///< What it cannot carry and why, as whole sentences.
};

/// Those exports as an nvshmem.conf, which `NVSHMEM_CONF_FILE` names or `~/.nvshmem.conf` holds.
ConfigText config_text(const PlannedSpace& planned, const Candidate& candidate);

}  // namespace shmemtune::tune
