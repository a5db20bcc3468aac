#pragma once

#include <string>
#include <string_view>

namespace shmemtune {

/// Throws InputError past 16 levels of brackets, or 16 parts of one key. The parser recurses once
/// for each, and does not limit the parts.
void check_toml_depth(std::string_view text, const std::string& file);

}  // namespace shmemtune
