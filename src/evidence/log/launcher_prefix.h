#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace shmemtune {

/// A line as its program printed it.
struct UnprefixedLine {
    std::string source;       ///< Tells processes apart, where the launcher does. Otherwise empty.
    std::string text;         ///< Trimmed.
    bool is_command = false;  ///< It stood after a shell's prompt.
};

/// Takes off terminal codes, quote marks, time stamps, and the tags of launchers and of pdsh.
UnprefixedLine without_prefixes(std::string_view line);

/// The same for a text without terminal codes, with no copy. The tags are added to `source`.
/// Returns whether it stood after a prompt.
bool take_prefixes(std::string_view& text, std::string& source);

/// Ray prints one line for many, and ends it in "[repeated 7x across cluster]".
struct RepeatedLine {
    std::string_view text;  ///< Trimmed, and without that mark.
    std::size_t count = 1;
};

RepeatedLine split_repeat_mark(std::string_view line);

}  // namespace shmemtune
