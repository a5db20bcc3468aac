#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"

/// Every setting that NVSHMEM reads. Names in the tables lack the prefix.
namespace shmemtune {

inline constexpr std::string_view setting_prefix = "NVSHMEM_";

enum class SettingType { flag, integer, long_integer, size, text };

constexpr auto names_of(SettingType /*unused*/) {
    return std::to_array<std::string_view>({"bool", "int", "long", "size", "string"});
}

/// A set of transport plugins, one bit each.
using Plugins = unsigned;

namespace plugins {

inline constexpr Plugins core = 0;  ///< None: the host library, or its bootstrap.
inline constexpr Plugins ibrc = 1;
inline constexpr Plugins ibdevx = 2;
inline constexpr Plugins ibgda = 4;
inline constexpr Plugins gpunetio = 8;
inline constexpr Plugins ucx = 16;
inline constexpr Plugins libfabric = 32;
inline constexpr Plugins staged = 64;
inline constexpr Plugins verbs = ibrc | ibdevx | ibgda | gpunetio;
inline constexpr Plugins any = verbs | ucx | libfabric | staged;

/// By its name in any case. Empty for a name that no plugin has.
Plugins named(std::string_view name);
Plugins of(Transport transport);
std::vector<std::string> names(Plugins set);

}  // namespace plugins

/// Whether `version` has what came with `first`. Settings change only with the minor number.
constexpr bool reaches(const Version& version, const Version& first) {
    return std::pair(version.major, version.minor) >= std::pair(first.major, first.minor);
}

struct SettingSpec {
    std::string_view name;
    SettingType type;
    std::string_view usual;  ///< The default of the newest release.
    Version first;
    Plugins readers;
    std::string_view about;

    [[nodiscard]] std::string full_name() const { return std::string(setting_prefix).append(name); }
    [[nodiscard]] std::string_view default_in(const Version& version) const;
};

/// The settings of the newest release.
std::span<const SettingSpec> setting_catalogue();

/// By its full name. Null if the newest release has no such setting.
const SettingSpec* find_setting(std::string_view name);

struct OldDefault {
    std::string_view name;
    std::string_view value;
    Version changed_in;
};

/// Oldest first.
std::vector<OldDefault> old_defaults(const SettingSpec& spec);

struct RetiredSetting {
    std::string_view name;
    Version last;
    std::string_view successor;  ///< Empty if it has none.
};

const RetiredSetting* find_retired(std::string_view name);

}  // namespace shmemtune
