#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/embedded_file.h"

namespace shmemtune {

/// Where the parser sees the prelude. Nothing is written there.
inline constexpr std::string_view prelude_folder = "/shmemtune-prelude/";

struct PreludeFile {
    std::string path;
    std::string text;
};

/// The prelude, a stand-in for each header that it replaces, and Clang's own in builtin/.
std::vector<PreludeFile> prelude_files();

/// The files of src/source/prelude/. CMake writes the definition.
std::span<const EmbeddedFile> prelude_sources();

/// stddef.h and the like, from the Clang that is linked in. CMake writes the definition.
std::span<const EmbeddedFile> builtin_headers();

}  // namespace shmemtune
