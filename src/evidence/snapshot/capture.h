#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/names.h"

namespace shmemtune {

/// One raw text: what a command printed, or what a file held.
struct Capture {
    /// Each line of a listing is about one file, and holds its path.
    enum class Kind { text, command, config, listing };

    std::string source;  ///< The command, the file's path, or a title.
    std::string text;
    Kind kind = Kind::text;
    int status = 0;    ///< A command's exit status.
    std::string host;  ///< Empty where it is not known.
};

constexpr auto names_of(Capture::Kind /*unused*/) {
    return std::to_array<std::string_view>({"text", "command", "config", "listing"});
}

using Captures = std::vector<Capture>;

}  // namespace shmemtune
