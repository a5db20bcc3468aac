#include "model/version.h"

#include "support/format.h"
#include "support/text.h"

namespace shmemtune {

bool Version::at_least(const Version& other) const {
    return Version{major, minor, patch ? patch : other.patch} >= other;
}

std::string Version::text() const {
    return patch ? formatted("{}.{}.{}", major, minor, *patch) : formatted("{}.{}", major, minor);
}

std::optional<Version> parse_version(std::string_view text) {
    text = trim(text, " \t\"'");
    if (istarts_with(text, "v")) text.remove_prefix(1);
    const auto parts = split(text.substr(0, text.find_first_not_of("0123456789.")), '.');
    if (parts.size() < 2) return std::nullopt;
    const auto major = parse_count(parts[0]);
    const auto minor = parse_count(parts[1]);
    if (!major || !minor) return std::nullopt;
    return Version{*major, *minor, parts.size() > 2 ? parse_count(parts[2]) : std::nullopt};
}

}  // namespace shmemtune
