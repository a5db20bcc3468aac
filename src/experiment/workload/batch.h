#pragma once

#include "experiment/workload/record.h"
#include "measure/launch/launcher.h"

/// A batch as the benchmark's arguments, and its output as readings.
namespace shmemtune::tune::workload {

/// "put_signal", as the benchmark spells it.
std::string benchmark_word(Call call);

/// So many fit Open MPI's limit on a command. The rest of a batch stays unreached.
inline constexpr std::size_t most_in_a_launch = 1000;

CommandLine batch_arguments(const Request& request, const Batch& batch);

/// Gives each reading its fate, or the batch its problem. Returns the machine, unless there is a
/// problem.
std::optional<Machine> read_batch(Call call, const Placement& placement, const LaunchResult& result,
                                  Batch& batch);

}  // namespace shmemtune::tune::workload
