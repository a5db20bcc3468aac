#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shmemtune {

/// In characters, not bytes.
std::size_t width_of(std::string_view text);

/// At least one line. Only a code span can make one longer than `width`.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

}  // namespace shmemtune
