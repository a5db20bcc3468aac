#pragma once

#include "experiment/workload/record.h"

/// Which candidates each launch of the search tries at one size.
namespace shmemtune::tune::workload {

/// A coarse grid over both routes, without those that could only be slow or idle.
std::vector<Shape> survey_shapes(const Request& request, std::int64_t size);

/// The leaders again, with their neighbours and the counts of CTAs in the gaps below them.
std::vector<Shape> refined_shapes(const Record& record, std::int64_t size);

/// The baseline and the plain leaders.
std::vector<Shape> control_shapes(const Record& record, std::int64_t size);

}  // namespace shmemtune::tune::workload
