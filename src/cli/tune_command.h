#pragma once

#include "cli/output.h"

namespace shmemtune {

/// Prints a stored run of either mode again, and launches nothing.
ExitStatus report_tune(const std::string& folder, const Output& output);

}  // namespace shmemtune
