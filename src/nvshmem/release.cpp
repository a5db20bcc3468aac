#include "nvshmem/release.h"

#include <array>
#include <utility>

#include "support/format.h"

namespace shmemtune {

Version first_release_with(Behaviour behaviour) {
    using enum Behaviour;
    switch (behaviour) {
        case ibgda: return {2, 8, 0};
        case efa_provider: return {2, 10, 1};
        case ibgda_multi_port: return {2, 11, 0};
        case ibgda_cpu_handler: return {3, 0, 0};
        case many_hcas: return {3, 3, 9};
        case ibgda_host_memory_handler:
        case hca_prefix: return {3, 4, 5};
        case hca_prefix_in_every_plugin:
        case custom_qps:
        case balances_every_pick: return {3, 5, 0};
        case config_files:
        case libfabric_multi_nic: return {3, 6, 0};
        case gpunetio:
        case float_atomics:
        case netdevs_policy: return {3, 7, 0};
        case multi_nic:
        case hca_settings_need_flag:
        case one_link_layer:
        case checks_gids:
        case survives_many_devices:
        case refuses_long_names:
        case dmabuf_replaces_gdrcopy: return {3, 8, 0};
        case ordered_mapping:
        case needs_libfabric_1_20: return {3, 9, 1};
    }
    return newest_modelled;
}

bool Release::has(Behaviour behaviour) const {
    return version_.at_least(first_release_with(behaviour));
}

std::optional<int> Release::plugin_major() const {
    constexpr std::array<std::pair<int, int>, 6> major_by_minor{
        {{4, 3}, {5, 4}, {6, 5}, {7, 6}, {8, 7}, {9, 7}}};
    for (const auto& [minor, major] : major_by_minor) {
        if (version_.major == 3 && version_.minor == minor) return major;
    }
    return std::nullopt;
}

std::optional<std::string> Release::caveat() const {
    if (version_ > newest_modelled) {
        return formatted("NVSHMEM {} is newer than any known release, and is modelled as {}",
                         version_.text(), newest_modelled.text());
    }
    if (!version_.at_least(oldest_modelled)) {
        return formatted(
            "NVSHMEM {} is older than {}, the oldest that the model was checked against",
            version_.text(), oldest_modelled.text());
    }
    return std::nullopt;
}

void assume_newest_if_unknown(Node& node, const std::string& command) {
    Fact<Version>& version = node.software.nvshmem.version;
    if (!version.known() || !version->patch) version = {newest_modelled, cite({command})};
}

std::optional<Release> release_of(const Node& node) {
    const auto version = node.software.nvshmem.version.get();
    return version ? std::optional(Release(*version)) : std::nullopt;
}

}  // namespace shmemtune
