#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace shmemtune {

using Variables = std::map<std::string, std::string, std::less<>>;

Variables process_environment();

/// From NUL-separated `NAME=value` entries, as in /proc/PID/environ.
Variables parse_environment_block(std::string_view block);

/// Empty if it is not set.
std::string value_of(const Variables& variables, std::string_view name);

}  // namespace shmemtune
