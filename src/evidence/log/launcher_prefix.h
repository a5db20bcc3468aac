#pragma once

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

}  // namespace shmemtune
