#pragma once

#include "nvshmem/settings/catalogue.h"

/// What is worth a search in each setting. Classes and values are judgement, not measurements.
namespace shmemtune {

enum class TuneClass { first, second, site, unsafe };

/// What must go on in a job for a setting to matter, besides its plugin being loaded. The
/// network's topics come first, and the collectives' last.
enum class TuneTopic {
    any_job,
    network,
    proxy,  ///< Kernels reach the network through the CPU.
    gdaki,
    several_nics,
    tma,
    barrier,
    broadcast,
    fcollect,
    reduce,
    reduce_scatter,
    collectives,
    nccl,
};

struct TuningSpec {
    std::string_view name;
    TuneClass tune_class;
    TuneTopic topic = TuneTopic::any_job;
    std::string_view values;  ///< With blanks between.
    /// Values with no place among the numbers, or `all`. `unset` here is not the default's twin.
    std::string_view unordered;

    [[nodiscard]] const SettingSpec& setting() const;
    [[nodiscard]] bool is_about_the_network() const {
        return topic != TuneTopic::any_job && topic <= TuneTopic::several_nics;
    }
    [[nodiscard]] bool is_unordered(std::string_view value) const;
};

std::span<const TuningSpec> tuning_specs();

/// By its full name. Null for a setting that is not about speed.
const TuningSpec* find_tuning(std::string_view name);

/// A setting acts only while another, a switch or a count, is zero, or only while it is not.
struct SettingDependency {
    std::string on;
    bool needs_zero;
};

/// Names are full ones.
std::vector<SettingDependency> dependencies_of(std::string_view name);

bool needs_nvls(std::string_view name);

/// Whether the setting changes only code that DeepEP's kernels have their own copy of, or never
/// call.
bool deepep_bypasses(std::string_view name);

/// The ids that are known to select an algorithm, with blanks between. Empty if a `ValueRule` has
/// them, or the setting is no such id.
std::string_view algorithm_ids(std::string_view name);

/// Under this plugin, a value above the other setting's stops the plugin.
struct SettingCeiling {
    std::string_view name;
    std::string_view ceiling;
    Plugins plugin;
    bool rounds_up;  ///< The ceiling, to a power of two.
};

/// Names are full ones.
std::span<const SettingCeiling> setting_ceilings();

/// Words that a source holds beside `nvshmem` if it does that. Empty if a source cannot tell.
std::string_view words_of_calls(TuneTopic topic);

}  // namespace shmemtune
