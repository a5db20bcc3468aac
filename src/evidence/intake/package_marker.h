#pragma once

#include <filesystem>
#include <string>

#include "support/file_tree.h"
#include "support/text.h"

namespace shmemtune {

inline constexpr auto package_manifest = "package.json";

/// Where a package keeps the snapshots of its nodes.
inline constexpr auto package_snapshots = "environment";

/// Whether `shmemtune bench` made this folder.
inline bool is_package(const std::string& folder) {
    const auto manifest =
        FileTree().read(std::filesystem::absolute(folder + "/" + package_manifest));
    return manifest && contains(*manifest, "\"shmemtune/package/");
}

}  // namespace shmemtune
