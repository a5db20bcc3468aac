#pragma once

#include "experiment/tma/probe_events.h"
#include "support/names.h"

namespace shmemtune {

enum class PeSpread { unknown, one_pe, same_gpu, same_node, several_nodes };

constexpr auto names_of(PeSpread /*unused*/) {
    return std::to_array<std::string_view>(
        {"unknown", "one-pe", "same-gpu", "same-node", "several-nodes"});
}

struct SeenPe {
    int pe = 0;
    std::string host;
    std::string gpu;  ///< Its UUID.
    std::string model;
};

/// Where the PEs said that they were.
struct PePlacement {
    PeSpread spread = PeSpread::unknown;  ///< Unknown unless every PE said.
    int count = 0;
    std::vector<SeenPe> pes;
    bool shares_gpu = false;  ///< Some two of them do.
};

PePlacement placement_of(const ProbeEvents& events);

/// "2 PEs shared one GPU (NVIDIA H100)".
std::string describe_placement(const PePlacement& placement);

}  // namespace shmemtune
