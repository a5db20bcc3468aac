#pragma once

#include <string>
#include <vector>

#include "advice/nics/nic_advice.h"
#include "report/document.h"

namespace shmemtune {

/// A mapping to show beside the main one.
struct OtherMapping {
    std::string title;
    const Mapping* mapping;
};

/// A row for each pair of a PE and a port. `mapping` may be empty, to show only the others.
Table mapping_table(const Node& node, const std::vector<const Gpu*>& gpus, const Mapping& mapping,
                    const std::vector<OtherMapping>& others = {});

}  // namespace shmemtune
