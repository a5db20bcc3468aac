#pragma once

#include <string>
#include <string_view>

namespace shmemtune {

/// For `git apply` and `patch -p1`. Empty if the texts are the same.
std::string unified_diff(std::string_view path, std::string_view before, std::string_view after);

/// `edited` has line feeds and no byte-order mark. Its lines that `original` has too keep their
/// bytes, and each new one ends as the line above it does.
std::string with_line_ends_of(std::string_view original, std::string_view edited);

/// The line of `before` that a line of `after` is, or follows. Lines count from 1.
std::size_t line_before_edit(std::string_view before, std::string_view after, std::size_t line);

}  // namespace shmemtune
