#pragma once

#include "cli/bench_plan.h"
#include "cli/stored_run.h"
#include "experiment/workload/record.h"

namespace shmemtune::tune::workload {

inline constexpr std::array<std::string_view, 12> flags_from_bench{
    "--nodes",     "--pes",    "--local-pes", "--gpus", "--launcher", "--hosts",
    "--node-rank", "--master", "--prefix",    "--arch", "--program",  "--timeout"};

/// `bench`'s own reading of the flags that say where and with what. It finds the tools.
BenchSetup set_up(const Invocation& invocation, const Console& console);

/// Builds the benchmark if need be, and launches batches into the run's folder.
class LiveBench {
public:
    LiveBench(BenchSetup setup, Journal& journal, Console& console);

    /// Asking other nodes for their GPU is a launch, which is added to the record.
    void prepare(Record& record);

    /// Two nodes if the user holds two.
    [[nodiscard]] const Placement& placement() const { return setup_.common().placements.back(); }

    LaunchResult launch(const Request& request, const Batch& batch);

private:
    std::string architecture(Record& record);
    std::string build(Record& record);
    LaunchResult run_logged(const Launch& launch, const Batch& batch, const std::string& task);

    BenchSetup setup_;
    Journal& journal_;
    Console& console_;
    LiveRun live_;
    ProgressLine progress_;
    std::string program_;
};

}  // namespace shmemtune::tune::workload
