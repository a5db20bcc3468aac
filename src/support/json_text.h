#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace shmemtune {

/// Call this before any JSON is parsed: a parsed value is copied by recursion, costs ten times its
/// text in memory, and finds its keys by walking them. Throws InputError past a limit on nesting,
/// values or keys. Other faults are left to the parser. Line 0 stands for a text that is not laid
/// out as its file is.
void check_json_limits(std::string_view text, const std::string& file, std::size_t first_line = 1);

/// The same JSON, with an escape for each character that a terminal would act on. The library
/// escapes only those below the blank.
std::string printable_json(std::string_view text);

}  // namespace shmemtune
