#pragma once

#include "advice/space/planned_space.h"
#include "experiment/paired/paired_run.h"
#include "experiment/tune/budget.h"

namespace shmemtune::tune {

/// What `tune -- PROGRAM` is asked to do. The commands still hold their `{NAME}`s.
struct ProgramRequest {
    std::vector<std::string> program;
    std::string build;
    std::string folder;     ///< Where they run.
    Variables environment;  ///< What they inherit. It is not stored.
    PairedSettings paired;  ///< Its figures are the guards.
    bool has_timeout = false;
    Budget budget;
    PlannedSpace planned;
    /// The factors that the build depends on.
    std::vector<std::size_t> built_factors;

    [[nodiscard]] const SearchSpace& space() const { return planned.space; }
};

}  // namespace shmemtune::tune
