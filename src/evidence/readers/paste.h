#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Takes off what terminals, launchers and chat programs add to a tool's output.
namespace shmemtune {

/// Without colour codes, NUL bytes and invisible characters, and with plain blanks.
std::string without_terminal_codes(std::string_view line);
void remove_terminal_codes(std::string& line);

/// Which words before a colon are the host names that pdsh and clush put there.
enum class HostPrefixes { none, numbered, any };

/// Judges by the first lines of an input.
HostPrefixes find_host_prefixes(const std::vector<std::string>& lines);

/// Whether the line is a prompt with pdsh or clush after it.
bool runs_on_many_hosts(std::string_view line);

/// Whether pdsh or clush signed the line.
inline bool is_fan_out_message(std::string_view line) {
    return line.starts_with("pdsh@") || line.starts_with("clush:");
}

/// Each of these removes its prefix from the line and returns it; empty if there is none.
std::string_view take_host_prefix(std::string_view& line, HostPrefixes kind);
std::string_view take_rank_prefix(std::string_view& line);

/// Removes a shell's prompt, if the line has one.
bool take_prompt(std::string_view& line);

/// Without quote marks at its start; a table row with tabs for its bars; a rule as nothing.
std::string without_markdown(std::string_view line);

}  // namespace shmemtune
