#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace shmemtune {

/// The whole program. `arguments` leaves out its own name.
ExitStatus run_shmemtune(const std::vector<std::string>& arguments, Console& console);

}  // namespace shmemtune
