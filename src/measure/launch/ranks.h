#pragma once

#include <string>
#include <vector>

#include "measure/launch/launcher.h"
#include "support/supervisor.h"

namespace shmemtune {

/// The variables of the launch, with the user's own bootstrap settings, and with those of
/// `bootstrap` that neither sets.
Variables rank_variables(const Launch& launch, const Variables& environment,
                         const Variables& bootstrap = {});

/// `env` with the options that drop what an outer launch has said of a process's rank.
CommandLine env_without_stale_ranks();

/// `NAME=VALUE... PROGRAM...`, to follow `env`.
CommandLine env_operands(const Variables& variables, const CommandLine& program);

CommandLine concatenated(std::initializer_list<CommandLine> parts);

/// Throws UserError if the launch needs more nodes than there are.
void require_nodes(const Launcher& launcher, int nodes);

LaunchResult result_of(Supervised supervised);

}  // namespace shmemtune
