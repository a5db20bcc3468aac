#include "nvshmem/settings/catalogue.h"

#include <unordered_map>

namespace shmemtune {
namespace {

constexpr auto plugin_names = std::to_array<std::string_view>(
    {"ibrc", "ibdevx", "ibgda", "gpunetio", "ucx", "libfabric", "staged"});

constexpr auto default_changes = std::to_array<OldDefault>({
    {"MAX_TEAMS", "20", {2, 9, 0}},
    {"IBGDA_NUM_RC_PER_PE", "0", {3, 0, 6}},
    {"IBGDA_NUM_DCI", "0", {3, 0, 6}},
    {"IB_GID_INDEX", "0", {3, 1, 7}},
    {"DISABLE_NVLS_SHARING", "1", {3, 3, 9}},
    {"MAX_TEAMS", "32", {3, 5, 19}},
    {"MAX_MEMORY_PER_GPU", "128G", {3, 5, 19}},
    {"G_BUF_SIZE", "8388608", {3, 5, 19}},
    {"G_COALESCING_BUF_SIZE", "2097152", {3, 5, 19}},
    {"HCA_PREFIX", "mlx5", {3, 5, 19}},
    {"MAX_TEAMS", "128", {3, 8, 0}},
    {"IB_ADDR_RANGE", "::/0", {3, 8, 0}},
    {"IBGDA_RC_MAP_BY", "cta", {3, 8, 0}},
});

constexpr auto retired = std::to_array<RetiredSetting>({
    {"IS_P2P_RUN", {2, 0, 3}},
    {"MPI_LIB_NAME", {2, 1, 2}},
    {"SHMEM_LIB_NAME", {2, 2, 1}},
    {"IB_GPUINITIATED_NUM_DCI_PER_SM", {2, 6, 0}},
    {"IB_ENABLE_GPUINITIATED", {2, 7, 0}, "IB_ENABLE_IBGDA"},
    {"IB_GPUINITIATED_NUM_DCT", {2, 7, 0}, "IBGDA_NUM_DCT"},
    {"IB_GPUINITIATED_NUM_DCI", {2, 7, 0}, "IBGDA_NUM_DCI"},
    {"IB_GPUINITIATED_NUM_SHARED_DCI", {2, 7, 0}, "IBGDA_NUM_SHARED_DCI"},
    {"IB_GPUINITIATED_DCI_MAP_BY", {2, 7, 0}, "IBGDA_DCI_MAP_BY"},
    {"IB_GPUINITIATED_FORCE_NIC_BUF_MEMTYPE", {2, 7, 0}, "IBGDA_FORCE_NIC_BUF_MEMTYPE"},
    {"IB_GPUINITIATED_NUM_REQUESTS_IN_BATCH", {2, 7, 0}, "IBGDA_NUM_REQUESTS_IN_BATCH"},
    {"IB_GPUINITIATED_NUM_FETCH_SLOTS_PER_DCI", {2, 7, 0}, "IBGDA_NUM_FETCH_SLOTS_PER_DCI"},
    {"BCAST_LL_THRESHOLD", {2, 8, 0}},
    {"LIBFABRIC_PERSONA", {2, 9, 0}, "LIBFABRIC_PROVIDER"},
    {"RDX_NUM_TPB", {2, 11, 0}},
    {"MAX_P2P_GPUS", {3, 1, 7}},
});

std::string_view short_name(std::string_view name) {
    return name.starts_with(setting_prefix) ? name.substr(setting_prefix.size()) : "";
}

}  // namespace

Plugins plugins::named(std::string_view name) {
    for (std::size_t i = 0; i < plugin_names.size(); ++i) {
        if (iequals(plugin_names[i], name)) return 1U << i;
    }
    return core;
}

Plugins plugins::of(Transport transport) {
    return transport == Transport::gpunetio_gdaki ? gpunetio : named(name_of(transport));
}

std::vector<std::string> plugins::names(Plugins set) {
    std::vector<std::string> found;
    for (const std::string_view name : plugin_names) {
        if (set & named(name)) found.emplace_back(name);
    }
    return found;
}

std::string_view SettingSpec::default_in(const Version& version) const {
    for (const OldDefault& old : default_changes) {
        if (old.name == name && !reaches(version, old.changed_in)) return old.value;
    }
    return usual;
}

const SettingSpec* find_setting(std::string_view name) {
    static const auto by_name = [] {
        std::unordered_map<std::string_view, const SettingSpec*> specs;
        for (const SettingSpec& spec : setting_catalogue()) specs[spec.name] = &spec;
        return specs;
    }();
    const auto found = by_name.find(short_name(name));
    return found == by_name.end() ? nullptr : found->second;
}

std::vector<OldDefault> old_defaults(const SettingSpec& spec) {
    std::vector<OldDefault> found;
    for (const OldDefault& old : default_changes) {
        if (old.name == spec.name) found.push_back(old);
    }
    return found;
}

const RetiredSetting* find_retired(std::string_view name) {
    const auto* const found = std::ranges::find(retired, short_name(name), &RetiredSetting::name);
    return found == retired.end() ? nullptr : found;
}

}  // namespace shmemtune
