#pragma once

#include <vector>

#include "report/node_diagram.h"

namespace shmemtune::html {

using Sheet = std::vector<NodeDiagram::Domain>;

/// GPUs stand on the left and ports on the right, one to a row.
std::size_t rows_of(const NodeDiagram::Cluster& cluster);

/// The domains in parts that each fit a page. A domain or a cluster is cut only if it must be.
std::vector<Sheet> sheets_of(const std::vector<NodeDiagram::Domain>& domains);

}  // namespace shmemtune::html
