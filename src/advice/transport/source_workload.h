#pragma once

#include <span>

#include "advice/kernel/profile.h"
#include "model/workload.h"

namespace shmemtune {

/// How one kernel talks, over all its instantiations and launches. What `stated` knows wins.
Workload workload_of(std::span<const KernelProfile> profiles, Workload stated);

}  // namespace shmemtune
