#pragma once

#include <span>
#include <string_view>

namespace shmemtune {

struct EmbeddedFile {
    std::string_view name;
    std::string_view text;
};

/// The files of benchmark/. CMake writes the definition.
std::span<const EmbeddedFile> benchmark_sources();

}  // namespace shmemtune
