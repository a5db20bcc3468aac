#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shmemtune {

/// One line of NVSHMEM's output, taken apart by its shape alone.
struct LogLine {
    enum class Kind {
        other,
        info,     ///< `host:pid:tid [dev] NVSHMEM INFO`
        warning,  ///< `NVSHMEM WARN`, or a plugin's `WARN:`
        located,  ///< After a source file and line: a plugin's debug line, or an error.
        status,   ///< The same with `non-zero status`, `error status` or `NULL value`.
    };

    Kind kind = Kind::other;
    std::string source;  ///< The launcher's tag for the process, if any.
    std::string host;
    std::optional<int> pid;
    std::string file;  ///< NVSHMEM's source file, by its build path.
    std::string message;
    std::string text;  ///< All but the launcher's prefix. Empty for a shell's command.
};

LogLine parse_log_line(std::string_view line);

}  // namespace shmemtune
