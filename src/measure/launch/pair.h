#pragma once

#include "measure/launch/launcher.h"

namespace shmemtune {

/// One of two shmemtune processes that run the same launches in lockstep. Node 0 listens from
/// now on; the first launch waits for the other side. Once that has gone, every launch returns
/// `LaunchResult::interrupted`.
std::unique_ptr<Launcher> pair_launcher(int node_rank, const std::string& master,
                                        const Variables& environment, CommandRunner& runner);

}  // namespace shmemtune
