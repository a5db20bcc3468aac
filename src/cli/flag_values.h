#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "model/fact.h"
#include "model/version.h"
#include "support/names.h"

/// The values of flags, checked. Each throws UserError, naming the flag.
namespace shmemtune {

/// " (did you mean X?)", or empty if nothing is close.
std::string did_you_mean(std::string_view typo, const std::vector<std::string_view>& candidates);

/// The position of the value among the choices, in any letter case.
std::size_t choice_index(std::string_view flag, std::string_view value,
                         const std::vector<std::string_view>& choices);

/// --nvshmem-version. Unknown without it.
Fact<Version> stated_version(const Invocation& invocation);
std::optional<Version> version_flag(const Invocation& invocation, std::string_view flag);

std::optional<int> count_flag(const Invocation& invocation, std::string_view flag, int most);

/// Unlike a count, it may be 0.
std::optional<int> whole_flag(const Invocation& invocation, std::string_view flag);

/// Whole seconds, from "300", or from a time with units such as "5m".
std::optional<int> seconds_flag(const Invocation& invocation, std::string_view flag,
                                int most = 1'000'000);

/// 0.02 for "2%".
std::optional<double> share_flag(const Invocation& invocation, std::string_view flag);

/// The value of every use of the flag, as it is.
std::vector<std::string> uses_of(const Invocation& invocation, std::string_view flag);

/// The comma-separated items of every use of the flag.
std::vector<std::string> list_flag(const Invocation& invocation, std::string_view flag);

template <NamedEnum Enum>
std::optional<Enum> enum_flag(const Invocation& invocation, std::string_view flag) {
    const auto value = invocation.value(flag);
    if (!value) return std::nullopt;
    return static_cast<Enum>(choice_index(flag, *value, all_names<Enum>()));
}

/// "a, b, c", for help.
template <NamedEnum Enum>
std::string choices_of() {
    return join(all_names<Enum>(), ", ");
}

}  // namespace shmemtune
