#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace shmemtune {

/// An enum gets its names by an overload of `names_of(Enum)` that lists them in order.
template <typename Enum>
concept NamedEnum = requires(Enum value) { names_of(value); };

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
    return names_of(value)[static_cast<std::size_t>(value)];
}

template <NamedEnum Enum>
std::vector<std::string_view> all_names() {
    const auto names = names_of(Enum{});
    return {names.begin(), names.end()};
}

/// In any letter case.
template <NamedEnum Enum>
std::optional<Enum> parse_name(std::string_view text) {
    const auto names = names_of(Enum{});
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (iequals(names[i], text)) return static_cast<Enum>(i);
    }
    return std::nullopt;
}

}  // namespace shmemtune
