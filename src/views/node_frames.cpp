#include "views/node_frames.h"

#include <array>
#include <map>
#include <numeric>
#include <set>

#include "support/format.h"

namespace shmemtune {
namespace {

/// Devices are numbered with the GPUs first, and then the ports.
using DeviceList = std::vector<std::size_t>;

/// Which devices a chain of distances, none above a limit, joins.
class DeviceReach {
public:
    DeviceReach(const Node& node, const std::vector<NodePort>& ports) : gpus_(node.gpus.size()) {
        for (const Gpu& gpu : node.gpus) places_.push_back(gpu.place ? &*gpu.place : nullptr);
        for (const NodePort& at : ports)
            places_.push_back(at.nic->place ? &*at.nic->place : nullptr);
        for (DeviceList& leaders : leaders_) {
            leaders.resize(places_.size());
            std::iota(leaders.begin(), leaders.end(), 0);
        }
        has_distance_.resize(places_.size());
        for (std::size_t b = 0; b < places_.size(); ++b) {
            for (std::size_t a = 0; a < b; ++a) {
                if (a < gpus_ && b >= gpus_) {
                    const auto distance = node.gpus[a].distance_to(ports[b - gpus_].id.hca);
                    if (distance.known()) add({a, b, *distance});
                } else if (places_[a] && places_[b]) {
                    add({a, b, distance_between(*places_[a], *places_[b])});
                }
            }
        }
    }

    /// In the order of their first devices.
    [[nodiscard]] std::vector<DeviceList> groups(const DeviceList& devices, Distance limit) const {
        std::map<std::size_t, DeviceList> by_leader;
        for (const std::size_t device : devices) by_leader[leader(device, limit)].push_back(device);
        std::vector<DeviceList> found;
        for (auto& [first, members] : by_leader) found.push_back(std::move(members));
        return found;
    }

    [[nodiscard]] bool fits_a_tree() const {
        return std::ranges::none_of(pairs_, [&](const Pair& pair) {
            if (pair.distance <= Distance::pxb) return false;
            const auto nearer = static_cast<Distance>(static_cast<int>(pair.distance) - 1);
            return leader(pair.a, nearer) == leader(pair.b, nearer);
        });
    }

    [[nodiscard]] bool are_all_pix(const DeviceList& devices) const {
        return std::ranges::none_of(pairs_, [&](const Pair& pair) {
            return pair.distance > Distance::pix && std::ranges::binary_search(devices, pair.a) &&
                   std::ranges::binary_search(devices, pair.b);
        });
    }

    /// Only where all that know theirs agree.
    [[nodiscard]] std::optional<int> numa_node(const DeviceList& devices) const {
        std::set<int> numbers;
        for (const std::size_t device : devices) {
            if (places_[device] && places_[device]->numa_node >= 0)
                numbers.insert(places_[device]->numa_node);
        }
        return numbers.size() == 1 ? std::optional(*numbers.begin()) : std::nullopt;
    }

    /// Those that share a switch stand side by side.
    [[nodiscard]] NodeDiagram::Cluster cluster(std::string label, const DeviceList& devices) const {
        NodeDiagram::Cluster made{std::move(label)};
        for (const DeviceList& neighbours : groups(devices, Distance::pix)) {
            for (const std::size_t device : neighbours) {
                if (device < gpus_) made.gpus.push_back(device);
                if (device >= gpus_) made.ports.push_back(device - gpus_);
            }
        }
        return made;
    }

    [[nodiscard]] bool has_distance(std::size_t device) const { return has_distance_[device]; }

private:
    struct Pair {
        std::size_t a;
        std::size_t b;
        Distance distance;
    };

    [[nodiscard]] std::size_t leader(std::size_t device, Distance limit) const {
        return leaders_[static_cast<std::size_t>(limit)][device];
    }

    void add(const Pair& pair) {
        pairs_.push_back(pair);
        has_distance_[pair.a] = has_distance_[pair.b] = true;
        for (auto limit = static_cast<std::size_t>(pair.distance); limit < leaders_.size();
             ++limit) {
            DeviceList& leaders = leaders_[limit];
            const auto [kept, merged] = std::ranges::minmax({leaders[pair.a], leaders[pair.b]});
            if (kept != merged) std::ranges::replace(leaders, merged, kept);
        }
    }

    std::size_t gpus_;
    std::vector<const PciPlace*> places_;
    std::vector<bool> has_distance_;
    std::vector<Pair> pairs_;
    std::array<DeviceList, 4> leaders_;  ///< For PIX to NODE: the first device of each one's group.
};

/// `bridges` counts the host bridges that need a number, since they take several frames.
NodeDiagram::Domain numa_domain(const DeviceReach& reach, const DeviceList& devices, int& bridges) {
    const auto number = reach.numa_node(devices);
    NodeDiagram::Domain domain{number ? formatted("CPU, NUMA node {}", *number)
                                      : "CPU, one NUMA node"};
    DeviceList loose;
    for (const DeviceList& on_bridge : reach.groups(devices, Distance::phb)) {
        if (on_bridge.size() == 1) {
            loose.push_back(on_bridge.front());
            continue;
        }
        const auto switches = reach.groups(on_bridge, Distance::pxb);
        const bool has_frames = switches.size() > 1 && switches.size() < on_bridge.size();
        const std::string bridge = has_frames ? formatted(" {}", ++bridges) : "";
        DeviceList direct;
        for (const DeviceList& on_switch : switches) {
            if (on_switch.size() == 1) {
                direct.push_back(on_switch.front());
                continue;
            }
            domain.clusters.push_back(reach.cluster(
                formatted("PCIe {}{}{}", reach.are_all_pix(on_switch) ? "switch" : "switches",
                          has_frames ? ", on host bridge" : "", bridge),
                on_switch));
        }
        if (!direct.empty())
            domain.clusters.push_back(reach.cluster("Host bridge" + bridge, direct));
    }
    if (!loose.empty()) domain.clusters.push_back(reach.cluster("", loose));
    return domain;
}

}  // namespace

NodeFrames infer_node_frames(const Node& node, const std::vector<NodePort>& ports) {
    const DeviceReach reach(node, ports);
    DeviceList all(node.gpus.size() + ports.size());
    std::iota(all.begin(), all.end(), 0);
    NodeFrames found{.fits_a_tree = reach.fits_a_tree()};
    DeviceList remote;
    DeviceList unknown;
    int bridges = 0;
    for (const DeviceList& devices : reach.groups(all, Distance::node)) {
        if (devices.size() > 1 || reach.numa_node(devices)) {
            found.domains.push_back(numa_domain(reach, devices, bridges));
        } else {
            (reach.has_distance(devices.front()) ? remote : unknown).push_back(devices.front());
        }
    }
    if (!remote.empty())
        found.domains.push_back(
            {"Every known distance is SYS", false, {reach.cluster("", remote)}});
    if (!unknown.empty())
        found.domains.push_back({"No distance is known", false, {reach.cluster("", unknown)}});
    return found;
}

}  // namespace shmemtune
