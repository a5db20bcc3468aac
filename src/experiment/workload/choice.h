#pragma once

#include "experiment/workload/record.h"

namespace shmemtune::tune::workload {

/// The rounds in which so many sizes can each show a gain, at 5% for all together.
int least_rounds(std::size_t sizes);

/// What to confirm, and on how many of the launches that are left.
Choice choose(const Record& record, int launches_left);

}  // namespace shmemtune::tune::workload
