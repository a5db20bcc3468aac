#pragma once

#include "advice/nics/nic_advice.h"
#include "report/document.h"

namespace shmemtune {

/// The node as a picture, if it has a device.
void add_node_figure(Document& document, const Node& node);

/// The same, with what NVSHMEM picks now beside the advised mapping.
void add_mapping_figure(Document& document, const Node& node, const NicAdvice& advice);

}  // namespace shmemtune
