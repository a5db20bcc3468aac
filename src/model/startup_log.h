#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/fact.h"
#include "model/job.h"
#include "model/version.h"

namespace shmemtune {

/// What NVSHMEM's start-up output proves.
struct StartupLog {
    bool has_debug_lines = false;  ///< Without them, silence proves nothing.
    Fact<Version> version;
    Fact<std::string> requested_transport;  ///< In the user's spelling.
    /// Those that started, and that no later line shows to be lost. IBGDA stands beside its host.
    std::map<Transport, EvidenceRef> transports;
    Citations lost_transports;  ///< Lines that show a plugin failing. The job may go on without it.
    Fact<std::string> ibgda_handler;
    /// Every PE maps every other directly, so no traffic takes the network.
    Fact<bool> all_peers_mapped;
    Fact<bool> shares_gpu;
    std::map<int, std::vector<std::string>> nics_of_pe;
    Citations fatal_errors;  ///< Of init, CUDA, bootstrap or the launcher; the first cause first.
    Fact<bool> limited_mpg;  ///< PEs take turns on their GPU, so device waits cannot be timed.
};

}  // namespace shmemtune
