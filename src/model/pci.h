#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/evidence.h"

namespace shmemtune {

/// Nearest first. The numeric value is the cost that a mapping minimises.
enum class Distance { pix, pxb, phb, node, sys };

constexpr auto names_of(Distance /*unused*/) {
    return std::to_array<std::string_view>({"PIX", "PXB", "PHB", "NODE", "SYS"});
}

/// "0000:3b:00.0", whatever the letter case and the domain's width.
std::optional<std::string> parse_bus_id(std::string_view text);

/// Where a device sits in the PCI tree.
struct PciPlace {
    /// The root bus, the root port, then each switch's upstream and downstream port.
    std::vector<std::string> ancestors;
    int numa_node = -1;
    std::string sysfs_path;  ///< Empty unless the place was read from sysfs.
    EvidenceRef evidence;
};

/// The distance that `nvidia-smi topo -m` would print.
Distance distance_between(const PciPlace& a, const PciPlace& b);

}  // namespace shmemtune
