#pragma once

#include "measure/launch/launcher.h"
#include "support/socket.h"
#include "support/supervisor.h"

namespace shmemtune {

/// Where rank 0 hands out the unique ID: on loopback for one node, else at `master`.
std::string meeting_address(const Launch& launch, const std::string& master);

/// The ranks of one node, started with no launcher.
std::vector<Task> node_tasks(const Launch& launch, int node, const Endpoint& meeting,
                             const Variables& environment);

/// The same in shell. `port` is a shell expression.
std::string node_script(const Launch& launch, int node, const std::string& address,
                        const std::string& port, const Variables& environment);

std::unique_ptr<Launcher> local_launcher(const Variables& environment);

}  // namespace shmemtune
