#pragma once

#include "advice/space/request.h"

namespace shmemtune::tune {

/// Gives the job its size, and each node its NVSHMEM and its GPUs' architecture, from the flags,
/// the command and the evidence, in that order. The findings say where these disagree.
Findings settle_facts(SpaceRequest& request);

}  // namespace shmemtune::tune
