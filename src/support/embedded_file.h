#pragma once

#include <string_view>

namespace shmemtune {

struct EmbeddedFile {
    std::string_view name;
    std::string_view text;
};

}  // namespace shmemtune
