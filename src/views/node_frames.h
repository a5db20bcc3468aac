#pragma once

#include <vector>

#include "advice/nics/ports.h"
#include "report/node_diagram.h"

namespace shmemtune {

struct NodeFrames {
    std::vector<NodeDiagram::Domain> domains;
    bool fits_a_tree = true;  ///< Otherwise some two devices are farther apart than their frame.
};

/// The NUMA nodes, host bridges and switches that the distances imply. GPUs and ports are named by
/// their places in `node.gpus` and `ports`.
NodeFrames infer_node_frames(const Node& node, const std::vector<NodePort>& ports);

}  // namespace shmemtune
