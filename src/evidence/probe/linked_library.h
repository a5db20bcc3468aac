#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/environment.h"

namespace shmemtune {

/// The NVSHMEM host library that the dynamic loader would give a program, itself or through a
/// library that it links. The program is only read. `system_folders` stand for the loader's cache.
/// None for a file that is no x86-64 executable, links no NVSHMEM, or would not find it.
std::optional<std::string> linked_host_library(const std::string& program,
                                               const Variables& environment,
                                               const std::vector<std::string>& system_folders);

}  // namespace shmemtune
