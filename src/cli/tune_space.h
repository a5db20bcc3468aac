#pragma once

#include "advice/space/planned_space.h"
#include "cli/command.h"

namespace shmemtune::tune {

/// --param, --env, --auto, --keep, --require and --avoid.
OptionGroup space_options();

/// --pes, --local-pes, --gpus, --fabric, --app, --source, --nvshmem-version, --prefix, --plugins,
/// --arch, --root and --node. `tune --workload` has some of these too: a command lists each flag
/// once.
OptionGroup space_fact_options();

/// The user's commands, with their `{NAME}`s unfilled.
struct TunedCommands {
    std::vector<std::string> program;
    std::string build;
    std::string check;
};

/// Reads only the flags above, and the operands as EVIDENCE. With --auto and no EVIDENCE, it probes
/// this machine. Throws UserError for wrong usage, which includes asking for nothing to search.
PlannedSpace plan_space(const Invocation& invocation, Console& console,
                        const TunedCommands& commands);

}  // namespace shmemtune::tune
