#pragma once

#include <vector>

#include "cli/command.h"
#include "measure/catalogue/perftests.h"
#include "measure/collect/planning.h"

namespace shmemtune {

std::vector<OptionGroup> bench_options();

/// Lists and doubling ranges: ascending, and each once.
std::vector<std::int64_t> read_sizes(const Invocation& invocation, std::string_view flag);

/// What the flags of `bench` ask for, checked.
struct BenchRequest {
    std::vector<RunSpec> runs;
    bool rails = false;
    std::vector<Placement> placements;  ///< Of the runs.
    std::vector<std::string> unavailable;
    LauncherRequest launcher;
    StepMaker maker;
    Variables inherited;
    std::string transport;
    std::chrono::seconds limit;

    [[nodiscard]] bool uses_own_benchmark() const;
};

/// For one variant. `changes` are those of --env.
BenchRequest read_bench_request(const Invocation& invocation, const Exports& changes,
                                const Console& console);

}  // namespace shmemtune
