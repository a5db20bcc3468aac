#pragma once

#include <span>

#include "support/embedded_file.h"

namespace shmemtune {

/// The files of benchmark/. CMake writes the definition.
std::span<const EmbeddedFile> benchmark_sources();

}  // namespace shmemtune
