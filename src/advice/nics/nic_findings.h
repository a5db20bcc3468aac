#pragma once

#include "advice/nics/nic_advice.h"

namespace shmemtune {

/// What the user should know about the best mapping, and about the one that they have now.
Findings nic_findings(const NicAdvice& advice, const Node& node, const Job& job);

Findings libfabric_findings(const Node& node);

}  // namespace shmemtune
