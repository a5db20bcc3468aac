#include "model/pci.h"

#include <algorithm>

#include "support/format.h"

namespace shmemtune {

std::optional<std::string> parse_bus_id(std::string_view text) {
    const std::size_t dot = text.rfind('.');
    if (dot == std::string_view::npos || dot + 2 != text.size()) return std::nullopt;
    auto parts = split(text.substr(0, dot), ':');
    if (parts.size() == 2) parts.insert(parts.begin(), "0");
    if (parts.size() != 3 || parts[1].size() != 2 || parts[2].size() != 2) return std::nullopt;
    const auto domain = parse_count(parts[0], 16);
    const auto bus = parse_count(parts[1], 16);
    const auto device = parse_count(parts[2], 16);
    const auto function = parse_count(text.substr(dot + 1), 16);
    if (!domain || !bus || !device || !function) return std::nullopt;
    return formatted("{:04x}:{:02x}:{:02x}.{:x}", *domain, *bus, *device, *function);
}

Distance distance_between(const PciPlace& a, const PciPlace& b) {
    const auto parting = std::ranges::mismatch(a.ancestors, b.ancestors).in1;
    const auto shared = static_cast<std::size_t>(parting - a.ancestors.begin());
    if (shared == 0) return a.numa_node == b.numa_node ? Distance::node : Distance::sys;
    if (shared == 1) return Distance::phb;
    const std::size_t deepest = std::max(a.ancestors.size(), b.ancestors.size());
    return deepest - shared <= 1 ? Distance::pix : Distance::pxb;
}

}  // namespace shmemtune
