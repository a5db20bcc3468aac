#pragma once

#include "cli/command.h"
#include "cli/output.h"

/// `tune --workload`, which searches the geometry and route of a transfer with our own benchmark.
/// A stored run is of this mode if its request has the flag --workload.
namespace shmemtune::tune {

/// --workload, --size, --max-ctas and --rotate, then those of `bench` that say where and with
/// what: --nodes, --pes, --local-pes, --gpus, --launcher, --hosts, --node-rank, --master, --prefix,
/// --arch and --program. The other mode may have some of these too, and each is declared only once.
std::vector<OptionGroup> workload_options();

/// Also for --dry-run, and for --resume of a run of this mode. It reads --budget, --time,
/// --threshold, --seed, --timeout and --out, and refuses the flags of the other mode.
ExitStatus run_workload(const Invocation& invocation, Console& console, const Output& output);

ExitStatus report_workload(const std::string& folder, const Output& output);

}  // namespace shmemtune::tune
