#pragma once

#include <span>

#include "model/node.h"
#include "views/json.h"

namespace shmemtune {

Json probe_json(std::span<const Node> nodes, const Findings& findings);

}  // namespace shmemtune
