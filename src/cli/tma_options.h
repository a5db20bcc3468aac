#pragma once

#include "cli/command.h"
#include "views/tma_view.h"

namespace shmemtune {

/// Assesses the kernels that --kernel names; without it, all that put, get or register.
/// `target` holds what is known beyond the source's own flags.
TmaReport assess_tma(const Invocation& invocation, const std::string& path, Target target);

}  // namespace shmemtune
