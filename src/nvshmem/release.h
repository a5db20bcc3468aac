#pragma once

#include <optional>
#include <string>

#include "model/node.h"

namespace shmemtune {

/// What changed from one NVSHMEM release to the next. release.cpp says when.
enum class Behaviour {
    ibgda,
    efa_provider,
    ibgda_multi_port,
    ibgda_cpu_handler,
    many_hcas,
    ibgda_host_memory_handler,
    hca_prefix,
    hca_prefix_in_every_plugin,
    balances_every_pick,
    custom_qps,
    config_files,
    libfabric_multi_nic,
    gpunetio,
    float_atomics,
    netdevs_policy,
    multi_nic,
    hca_settings_need_flag,
    one_link_layer,
    checks_gids,
    survives_many_devices,
    refuses_long_names,
    dmabuf_replaces_gdrcopy,
    ordered_mapping,
    needs_libfabric_1_20,
};

Version first_release_with(Behaviour behaviour);

inline constexpr Version oldest_modelled{3, 4, 5};
inline constexpr Version newest_modelled{3, 9, 1};

class Release {
public:
    explicit Release(Version version) : version_(version) {}

    [[nodiscard]] const Version& version() const { return version_; }
    [[nodiscard]] bool has(Behaviour behaviour) const;

    /// The M of the `nvshmem_transport_*.so.M` that it loads, for the modelled releases.
    [[nodiscard]] std::optional<int> plugin_major() const;

    /// What to tell the user about a release outside the modelled range.
    [[nodiscard]] std::optional<std::string> caveat() const;

private:
    Version version_;
};

/// For a plan that gives each rank one port, which means the same to every release: where the exact
/// version is not known, the newest stands in.
void assume_newest_if_unknown(Node& node, const std::string& command);

/// None while the node's version is unknown.
std::optional<Release> release_of(const Node& node);

}  // namespace shmemtune
