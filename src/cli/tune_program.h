#pragma once

#include "cli/output.h"

/// `tune -- PROGRAM`.
namespace shmemtune::tune {

/// What to search, how a launch is judged, and last the facts.
std::vector<OptionGroup> program_options();

/// Also for --dry-run and --resume.
ExitStatus run_program(const Invocation& invocation, Console& console, const Output& output);

ExitStatus report_program(const std::string& folder, const Output& output);

}  // namespace shmemtune::tune
