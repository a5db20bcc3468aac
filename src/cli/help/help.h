#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

/// `--help`, and the wording that the manual page shares with it.
namespace shmemtune {

inline constexpr std::string_view program_summary =
    "Find out why an NVSHMEM job is slow or will not start, and measure the fix";

std::string name_and_version();

/// "shmemtune exec [FLAG...] [EVIDENCE...] -- PROGRAM..."
std::string usage_of(const Command& command);

/// "-o, --output FILE", or "EVIDENCE" for operands.
std::string label_of(const Option& option);

/// Its help, with the choices if they are few and it does not name them.
std::string description_of(const Option& option);

/// Whether a line of a command's notes is to be shown as it is.
inline bool is_example(std::string_view line) {
    return line.starts_with(' ');
}

std::string program_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

}  // namespace shmemtune
