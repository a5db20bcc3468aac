#pragma once

#include <string>
#include <vector>

#include "model/layout.h"

namespace shmemtune {

struct SourceRequest {
    std::string path;
    std::vector<std::string>
        flags;  ///< nvcc's or a compiler's. Those that do not bear on parsing are dropped.
    int architecture = 90;
};

/// Needs no compiler, CUDA toolkit or NVSHMEM. Throws InputError for a file that cannot be read, or
/// that runs past a limit. It may be called from several threads at once.
SourceFile read_source(const SourceRequest& request);

/// The same, with the layout of the kernels of one plain name, or of all if `kernel` is empty.
/// `text` stands in for what the file holds.
LaidOutFile read_layout(const SourceRequest& request, std::string_view kernel,
                        const std::optional<std::string>& text = std::nullopt);

/// The flags for a file from compile_commands.json, which `database` names or holds.
std::vector<std::string> flags_from_database(const std::string& database, const std::string& path);

}  // namespace shmemtune
