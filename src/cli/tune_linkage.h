#pragma once

#include "advice/space/request.h"

namespace shmemtune::tune {

/// What the files of a command show of the NVSHMEM that it loads. Nothing is run. `request` holds
/// the environment, the nodes, and what the command sets.
ProgramLinkage read_linkage(const std::vector<std::string>& command, const SpaceRequest& request);

}  // namespace shmemtune::tune
