#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace shmemtune {

/// Where the name stands in a program's or a script's text, and is no part of a longer one.
std::vector<std::size_t> offsets_of_name(std::string_view code, std::string_view name);

inline bool has_whole_name(std::string_view code, std::string_view name) {
    return !offsets_of_name(code, name).empty();
}

}  // namespace shmemtune
