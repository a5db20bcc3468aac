#pragma once

#include <string>
#include <string_view>
#include <vector>

/// What pdsh and clush say themselves, beside the output of their hosts.
namespace shmemtune {

/// What the hosts ran, from a prompt with pdsh or clush after it. Empty for any other line.
std::string remote_command(std::string_view line);

/// Those that a line of theirs says have failed: "clush: n[3-4] (2): exited with exit code 1".
std::vector<std::string> failed_hosts(std::string_view message);

/// Whether a host's line is ssh's word that it got no connection.
bool is_connection_failure(std::string_view line);

}  // namespace shmemtune
