#pragma once

#include <functional>

#include "experiment/tune/budget.h"
#include "experiment/workload/record.h"
#include "measure/launch/launcher.h"

namespace shmemtune::tune::workload {

/// The seam between the search and its processes.
struct Bench {
    Placement placement;
    std::function<LaunchResult(const Batch&)> launch;
    /// After each launch and each decision.
    std::function<void(const Record&)> store;
};

/// After so many of one route and scope have ended a launch, no new one of them is tried.
inline constexpr int most_crashes = 3;

/// Goes on from what the record holds, until it is finished, is interrupted or cannot launch.
/// Throws UserError if the machine is not the record's.
void search(Record& record, const Budget& budget, const Bench& bench);

}  // namespace shmemtune::tune::workload
