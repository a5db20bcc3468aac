#pragma once

#include <string_view>

#include "model/settings.h"
#include "nvshmem/release.h"
#include "support/shell.h"

namespace shmemtune::test {

/// From "HCA_LIST=mlx5_0 DEBUG=INFO", with NVSHMEM_ put before each name.
inline Settings settings_of(std::string_view assignments) {
    Settings settings;
    for (const ShellWord& word : shell_words(assignments)) {
        const std::size_t equals = word.text.find('=');
        settings.environment["NVSHMEM_" + word.text.substr(0, equals)] = {
            word.text.substr(equals + 1)};
    }
    return settings;
}

inline Release release(std::string_view version) {
    return Release(*parse_version(version));
}

}  // namespace shmemtune::test
