#pragma once

#include "views/workload_view.h"

namespace shmemtune::tune::workload {

/// The speeds by size, and each speed-up with its interval.
void add_size_figures(Document& document, const Report& report);

/// At the report's leading size, the speed of each route by its CTAs.
void add_ctas_figure(Document& document, const Report& report);

}  // namespace shmemtune::tune::workload
