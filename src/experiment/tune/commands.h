#pragma once

#include "experiment/tune/request.h"

/// A candidate as the commands that build and launch it.
namespace shmemtune::tune {

/// Where the launcher may drop variables, `env` sets the searched ones after it, on every rank, and
/// with them the settings of NVSHMEM that the user exported.
std::string launch_command(const ProgramRequest& request, const Candidate& candidate);

Arm launch_arm(const ProgramRequest& request, const Candidate& candidate, std::string name);

/// With the logging that shows its route, and without the check.
Arm proving_arm(const ProgramRequest& request, const Candidate& candidate, std::string name);

/// The candidate with only the levels that its build depends on.
Candidate build_variant(const ProgramRequest& request, const Candidate& candidate);

Arm build_arm(const ProgramRequest& request, const Candidate& candidate, std::string name);

/// The factors whose `{NAME}` is in the build, or whose variable it or its scripts may read.
std::vector<std::size_t> factors_of_build(const ProgramRequest& request);

/// Whether the launches of two builds always differ, so that each may run a program of its own.
bool launch_tells_builds_apart(const ProgramRequest& request);

/// Warnings of what keeps a searched variable from the program.
Findings obstacles_to_variables(const ProgramRequest& request);

}  // namespace shmemtune::tune
