#pragma once

#include <string>
#include <vector>

#include "model/node.h"

namespace shmemtune {

/// What the user says of the NVSHMEM that the job loads.
struct StatedSoftware {
    Fact<Version> version;
    Fact<std::vector<std::string>> plugins;
};

/// The user's word wins, and a finding says where the evidence differs.
void apply_stated(Node& node, const StatedSoftware& stated);

}  // namespace shmemtune
