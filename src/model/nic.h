#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/fact.h"
#include "model/pci.h"

namespace shmemtune {

enum class PortState { down, init, armed, active };
enum class LinkLayer { infiniband, ethernet, other };
enum class NicFamily { mlx5, efa, cxi, other };

constexpr auto names_of(PortState /*unused*/) {
    return std::to_array<std::string_view>({"DOWN", "INIT", "ARMED", "ACTIVE"});
}
constexpr auto names_of(LinkLayer /*unused*/) {
    return std::to_array<std::string_view>({"InfiniBand", "Ethernet", "Unspecified"});
}
constexpr auto names_of(NicFamily /*unused*/) {
    return std::to_array<std::string_view>({"mlx5", "efa", "cxi", "other"});
}

struct Gid {
    bool has_ip_address = false;  ///< Not merely link-local.
    EvidenceRef evidence;
};

struct Port {
    Fact<PortState> state;
    Fact<LinkLayer> link_layer;
    Fact<double> rate_gbps;
    std::string netdev;
    std::map<int, Gid> gids;  ///< By index. Empty if no GID table was seen.

    /// Whether it is Ethernet, and its GID table was seen to hold no IP address.
    [[nodiscard]] bool lacks_roce_address() const {
        return link_layer.is(LinkLayer::ethernet) && !gids.empty() && !roce_address();
    }

    /// The GID that shows RoCE to be set up here, or null.
    [[nodiscard]] EvidenceRef roce_address() const {
        for (const auto& [index, gid] : gids) {
            if (gid.has_ip_address) return gid.evidence;
        }
        return nullptr;
    }
};

/// A network device, as libibverbs or libfabric names it.
struct Nic {
    std::string name;
    /// False where `name` is only a label such as NIC3 or a bus id, which no setting can use.
    bool named = true;
    EvidenceRef seen;
    Fact<std::string> bus_id;
    Fact<NicFamily> family;
    Fact<bool> openable;  ///< Whether libibverbs can open it where the evidence was taken.
    std::optional<PciPlace> place;
    std::map<int, Port> ports;  ///< By number. Empty if no port listing has the device.

    /// EFA and Slingshot devices, which only libfabric drives.
    [[nodiscard]] bool is_libfabric_only() const {
        return family.is(NicFamily::efa) || family.is(NicFamily::cxi);
    }
};

struct PortId {
    std::string hca;
    int port = 1;

    auto operator<=>(const PortId&) const = default;
    [[nodiscard]] std::string text() const { return hca + ":" + std::to_string(port); }
};

}  // namespace shmemtune
