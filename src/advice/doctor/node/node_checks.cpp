#include "advice/doctor/node/node_checks.h"

#include "advice/doctor/node/check_groups.h"
#include "advice/doctor/node/network.h"
#include "advice/fleet/fleet.h"
#include "support/add_once.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

/// Things that were not seen, and the commands that show them.
class Gaps {
public:
    void add_if(bool is_missing, const char* what, const char* command) {
        if (!is_missing) return;
        things_.emplace_back(what);
        const std::string quoted = formatted("`{}`", command);
        add_once(commands_, quoted);
    }

    void report(const char* id, std::vector<MissingFact>& missing) const {
        if (things_.empty()) return;
        missing.push_back({id, formatted("the evidence does not show {}", list_of(things_, "or")),
                           formatted("add the output of {}", list_of(commands_))});
    }

private:
    std::vector<std::string> things_;
    std::vector<std::string> commands_;
};

Gaps gpu_gaps(const Node& node) {
    const auto none = [&](auto shows) { return std::ranges::none_of(node.gpus, shows); };
    Gaps gaps;
    if (node.no_gpu) return gaps;
    gaps.add_if(node.gpus.size() != 1 && none([](const Gpu& gpu) {
                    return gpu.active_nvlinks.known() ||
                           (!gpu.peers.empty() && gpu.peers.begin()->second.nvlink.known());
                }),
                "NVLink", "nvidia-smi topo -m");
    gaps.add_if(
        node.gpus.size() > 1 && std::ranges::any_of(node.gpus.front().peers,
                                                    [](const auto& peer) {
                                                        return !peer.second.nvlink.is(true) &&
                                                               !peer.second.access.known();
                                                    }),
        "peer access over PCIe", "nvidia-smi topo -p2p r");
    gaps.add_if(none([](const Gpu& gpu) { return gpu.compute_mode.known(); }), "the GPUs' state",
                "nvidia-smi -q");
    gaps.add_if(none([](const Gpu& gpu) { return gpu.link.width.known(); }) &&
                    std::ranges::none_of(node.unmatched_devices, &PciDevice::is_gpu),
                "the GPUs' PCIe links", "nvidia-smi -q");
    return gaps;
}

Gaps network_gaps(const Subject& subject) {
    const NodePorts ports = fabric_ports(subject);
    const Software& software = subject.node.software;
    const Route route = route_of(subject);
    const auto none = [&](auto shows) { return std::ranges::none_of(ports, shows); };
    const bool is_roce =
        !none([](const NodePort& at) { return at.port->link_layer.is(LinkLayer::ethernet); });
    const bool is_native = !ports.empty() && ports.front().nic->is_libfabric_only();
    Gaps gaps;
    gaps.add_if(none([](const NodePort& at) { return at.port->state.known(); }),
                "the ports' states", "ibv_devinfo -v");
    gaps.add_if(none([](const NodePort& at) { return at.port->rate_gbps.known(); }),
                "the ports' rates", "ibv_devinfo -v");
    gaps.add_if(!is_native && none([](const NodePort& at) { return at.port->active_mtu.known(); }),
                "the RDMA MTU", "ibv_devinfo -v");
    gaps.add_if(is_roce && none([](const NodePort& at) { return !at.port->gids.empty(); }),
                "RoCE addresses", "ibv_devinfo -v");
    gaps.add_if(is_roce && none([](const NodePort& at) { return at.port->traffic_class.known(); }),
                "the traffic class", "grep -H . /sys/class/infiniband/*/tc/1/traffic_class");
    gaps.add_if(!software.peermem.known() && !software.open_gpu_driver.is(true),
                "the peer memory module", "lsmod");
    gaps.add_if(!software.memlock_bytes.known(), "the limit on locked memory", "ulimit -a");
    gaps.add_if(route.device == Transport::ibgda && !software.peer_mapping_override.known(),
                "PeerMappingOverride", "cat /proc/driver/nvidia/params");
    return gaps;
}

Gaps pci_gaps(const Subject& subject) {
    const Node& node = subject.node;
    const bool is_guest = node.virtual_machine.is(true);
    Gaps gaps;
    gaps.add_if(!is_guest && !node.isolation.acs_listing, "PCIe ACS", "sudo lspci -vvv");
    gaps.add_if(
        !node.nics.empty() && node.unmatched_devices.empty() &&
            std::ranges::none_of(node.nics, [](const Nic& nic) { return nic.link.width.known(); }),
        "the NICs' PCIe links", "sudo lspci -vvv");
    gaps.add_if(!is_guest && !node.isolation.iommu.known(), "the IOMMU's mode",
                "grep -H . /sys/bus/pci/drivers/nvidia/*/iommu_group/type");
    return gaps;
}

}  // namespace

bool is_model(const Gpu& gpu, std::initializer_list<std::string_view> models) {
    return gpu.name.known() &&
           std::ranges::any_of(models, [&](auto model) { return icontains(*gpu.name, model); });
}

std::span<const Check> node_checks() {
    static const std::vector<Check> checks = [] {
        std::vector<Check> all;
        // What stops a job comes before what slows it.
        for (const auto group : {gpu_checks, permission_checks, transport_checks, port_checks,
                                 nvlink_checks, release_checks, pci_checks}) {
            std::ranges::copy(group(), std::back_inserter(all));
        }
        return all;
    }();
    return checks;
}

std::vector<MissingFact> unchecked_on_node(const Subject& subject) {
    const Node& node = subject.node;
    if (node.gpus.empty() && node.nics.empty() && node.unmatched_devices.empty() && !node.no_gpu) {
        if (did_not_answer(node)) return {};
        return {{"node-unseen", "the evidence shows no GPU or NIC, so the node was not checked",
                 "run `shmemtune doctor` where the job runs, or add the snapshot that `shmemtune "
                 "probe --save node.json` takes there"}};
    }
    std::vector<MissingFact> missing;
    gpu_gaps(node).report("gpus-unseen", missing);
    const bool uses_nics = !has_no_nic(node) && network_use(subject) != NetworkUse::none;
    if (uses_nics) network_gaps(subject).report("network-unseen", missing);
    if (!node.no_gpu && (uses_nics || node.gpus.size() > 1))
        pci_gaps(subject).report("pcie-unseen", missing);
    if (!subject.release) {
        missing.push_back({"nvshmem-version",
                           "NVSHMEM's version is not known, so its known bugs were not looked for",
                           "add `--prefix DIR` or `--nvshmem-version X.Y.Z`"});
    }
    return missing;
}

}  // namespace shmemtune
