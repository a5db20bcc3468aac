#include "measure/launch/ranks.h"

#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/text.h"

namespace shmemtune {

Variables rank_variables(const Launch& launch, const Variables& environment,
                         const Variables& bootstrap) {
    Variables variables = launch.variables;
    for (const auto& [name, value] : environment) {
        if (name.starts_with("NVSHMEM_BOOTSTRAP") || name.starts_with("NVSHMEMTEST_USE_")) {
            variables.emplace(name, value);
        }
    }
    variables.insert(bootstrap.begin(), bootstrap.end());
    return variables;
}

CommandLine env_without_stale_ranks() {
    CommandLine command{"env"};
    for (const char* name : {"SHMEMTUNE_RANK", "SHMEMTUNE_RANKS", "SHMEMTUNE_MASTER", "LOCAL_RANK",
                             "LOCAL_WORLD_SIZE"}) {
        command.insert(command.end(), {"-u", name});
    }
    return command;
}

CommandLine env_operands(const Variables& variables, const CommandLine& program) {
    CommandLine operands;
    for (const auto& [name, value] : variables) operands.push_back(name + "=" + value);
    // env would take such a path for one more variable.
    if (contains(program.front(), "=")) {
        operands.insert(operands.end(), {"sh", "-c", R"(exec "$@")", "sh"});
    }
    return concatenated({operands, program});
}

CommandLine concatenated(std::initializer_list<CommandLine> parts) {
    CommandLine whole;
    for (const CommandLine& part : parts) whole.insert(whole.end(), part.begin(), part.end());
    return whole;
}

void require_nodes(const Launcher& launcher, int nodes) {
    if (nodes <= launcher.nodes_available()) return;
    throw UserError(formatted(
        "{} nodes are needed, but the {} launcher has {}; run inside a Slurm allocation that has "
        "enough, name them with --hosts, or pair two with --node-rank and --master",
        nodes, launcher.name(), count_of(launcher.nodes_available(), "node")));
}

LaunchResult result_of(Supervised supervised) {
    static_assert(Supervised::interrupted == LaunchResult::interrupted);
    return {supervised.status, std::move(supervised.out), std::move(supervised.err),
            supervised.seconds};
}

}  // namespace shmemtune
