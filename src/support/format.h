#pragma once

#include <fmt/core.h>

#include <string>

namespace shmemtune {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

/// `fmt::format`, with header-only fmt's engine compiled once instead of in every file.
template <typename... Args>
std::string formatted(fmt::format_string<Args...> pattern, Args&&... arguments) {
    return format_arguments(pattern, fmt::make_format_args(arguments...));
}

}  // namespace shmemtune
