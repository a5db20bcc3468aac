#pragma once

#include "cli/command.h"
#include "experiment/hypothesis/request.h"
#include "measure/store/journal.h"

namespace shmemtune {

std::vector<OptionGroup> experiment_options();
std::vector<std::string_view> move_choices();

/// The flags, over the file if there is one. Throws UserError.
hypothesis::Request read_experiment(const RunRequest& asked);

/// Throws UserError if something is missing that a plan can do without.
void require_runnable(const hypothesis::Request& request);

/// `--init`.
ExitStatus write_hypothesis_file(const Invocation& invocation, Console& console);

}  // namespace shmemtune
