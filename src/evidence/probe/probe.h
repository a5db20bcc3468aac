#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "evidence/snapshot/capture.h"
#include "support/file_tree.h"
#include "support/process.h"

namespace shmemtune {

struct ProbeRequest {
    bool hardware = true;             ///< False to read only what `prefix` and `pid` name.
    std::optional<std::string> root;  ///< A copy of a machine's files. No command is run for it.
    std::optional<std::string> prefix;
    std::optional<int> pid;
    std::chrono::milliseconds command_limit = std::chrono::seconds(20);
};

/// Gathers the texts that the readers understand. It only reads, and needs no privilege.
Captures probe(const ProbeRequest& request, const Variables& own_environment,
               CommandRunner& runner);

/// The allow-listed variables, and the config files that NVSHMEM would read under them.
Captures capture_settings(const FileTree& tree, const Variables& environment);

}  // namespace shmemtune
