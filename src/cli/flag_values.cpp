#include "cli/flag_values.h"

#include <cmath>

#include "support/error.h"
#include "support/format.h"
#include "support/quantity.h"

namespace shmemtune {

std::string did_you_mean(std::string_view typo, const std::vector<std::string_view>& candidates) {
    // One character is close to any short name.
    const auto meant = typo.size() > 1 ? nearest(typo, candidates) : std::nullopt;
    return meant ? formatted(" (did you mean {}?)", *meant) : "";
}

std::size_t choice_index(std::string_view flag, std::string_view value,
                         const std::vector<std::string_view>& choices) {
    const auto found = std::ranges::find_if(
        choices, [&](std::string_view choice) { return iequals(choice, value); });
    if (found != choices.end()) return found - choices.begin();
    throw UserError(formatted("{} cannot be '{}'{}; it takes {}", flag, value,
                              did_you_mean(value, choices), join(choices, ", ")));
}

std::optional<Version> version_flag(const Invocation& invocation, std::string_view flag) {
    const auto text = invocation.value(flag);
    if (!text) return std::nullopt;
    const auto version = parse_version(*text);
    if (!version)
        throw UserError(formatted("{} takes a version such as 3.9.1, not '{}'", flag, *text));
    return version;
}

Fact<Version> stated_version(const Invocation& invocation) {
    const auto version = version_flag(invocation, "--nvshmem-version");
    if (!version) return {};
    return {*version, stated_by("--nvshmem-version", *invocation.value("--nvshmem-version"))};
}

std::optional<int> count_flag(const Invocation& invocation, std::string_view flag, int most) {
    const auto value = invocation.value(flag);
    if (!value) return std::nullopt;
    const int count = parse_count(*value).value_or(0);
    if (count < 1 || count > most)
        throw UserError(formatted("{} takes a number from 1 to {}, not '{}'", flag, most, *value));
    return count;
}

std::optional<int> whole_flag(const Invocation& invocation, std::string_view flag) {
    const auto text = invocation.value(flag);
    if (!text) return std::nullopt;
    const auto number = parse_count(*text);
    if (!number) throw UserError(formatted("{} takes a whole number, not '{}'", flag, *text));
    return number;
}

std::optional<int> seconds_flag(const Invocation& invocation, std::string_view flag, int most) {
    const auto text = invocation.value(flag);
    if (!text) return std::nullopt;
    const auto count = parse_count(*text);
    const double seconds = count ? *count : parse_seconds(*text).value_or(0);
    if (!(seconds >= 1 && seconds <= most)) {
        throw UserError(
            formatted("{} takes from 1 to {} seconds, written as 90, 90s or 5m, not '{}'", flag,
                      most, *text));
    }
    return static_cast<int>(std::lround(seconds));
}

std::optional<double> share_flag(const Invocation& invocation, std::string_view flag) {
    const auto text = invocation.value(flag);
    if (!text) return std::nullopt;
    const auto share = parse_percentage(*text);
    if (!(share > 0 && share <= 100))
        throw UserError(formatted("{} takes a percentage such as 2%, not '{}'", flag, *text));
    return share;
}

std::vector<std::string> uses_of(const Invocation& invocation, std::string_view flag) {
    const auto found = invocation.values.find(flag);
    return found == invocation.values.end() ? std::vector<std::string>() : found->second;
}

std::vector<std::string> list_flag(const Invocation& invocation, std::string_view flag) {
    std::vector<std::string> items;
    if (!invocation.has(flag)) return items;
    for (const std::string& value : uses_of(invocation, flag)) {
        for (const std::string_view item : words(value, ", ")) items.emplace_back(item);
    }
    if (items.empty()) throw UserError(formatted("{} has no value", flag));
    return items;
}

}  // namespace shmemtune
