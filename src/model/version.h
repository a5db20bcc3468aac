#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace shmemtune {

struct Version {
    int major = 0;
    int minor = 0;
    std::optional<int> patch;

    auto operator<=>(const Version&) const = default;

    /// An unknown patch number counts as recent enough.
    [[nodiscard]] bool at_least(const Version& other) const;
    [[nodiscard]] std::string text() const;
};

/// Reads "3.9", "3.9.1" or "v3.9.1", and ignores what follows, as in "3.9.1-rc1".
std::optional<Version> parse_version(std::string_view text);

}  // namespace shmemtune
