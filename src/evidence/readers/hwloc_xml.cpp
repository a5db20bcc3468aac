#include <bit>
#include <cstdlib>

#include "evidence/readers/nic_values.h"
#include "evidence/readers/xml_topology.h"

namespace shmemtune {
namespace {

/// The lowest member of a set such as "0x00000001,0x00000000".
int lowest_numa_node(std::string_view nodeset) {
    const auto groups = split(nodeset, ',');
    for (std::size_t i = 0; i < groups.size(); ++i) {
        const std::string group(groups[groups.size() - 1 - i]);
        const unsigned long bits = std::strtoul(group.c_str(), nullptr, 16);
        if (bits != 0) return static_cast<int>(32 * i) + std::countr_zero(bits);
    }
    return -1;
}

std::string_view info(pugi::xml_node object, const char* name) {
    return object.find_child_by_attribute("info", "name", name).attribute("value").value();
}

struct HwlocWalk {
    const XmlSource& source;
    NodeDraft& draft;

    void visit(pugi::xml_node object, PciPlace place) const {
        const std::string_view type = object.attribute("type").value();
        if (const auto nodeset = object.attribute("nodeset")) {
            place.numa_node = lowest_numa_node(nodeset.value());
        }
        if (iequals(type, "Bridge")) {
            const auto bus_id = object.attribute("pci_busid");
            place.ancestors.emplace_back(
                (bus_id ? bus_id : object.attribute("bridge_pci")).value());
        } else if (iequals(type, "PCIDev")) {
            read_device(object, place);
        }
        for (const pugi::xml_node child : object.children("object")) visit(child, place);
    }

    void read_device(pugi::xml_node object, PciPlace place) const {
        const auto bus_id = parse_bus_id(object.attribute("pci_busid").value());
        const auto ids = words(object.attribute("pci_type").value(), " []:");
        if (!bus_id || ids.size() < 3) return;
        place.evidence = source.cite(object);
        const XmlDevice device{*bus_id, parse_hex(ids[0]).value_or(0),
                               parse_hex(ids[1]).value_or(0), parse_hex(ids[2]).value_or(0),
                               std::move(place)};
        if (device.is_nvidia_gpu()) return read_gpu(object, device);
        bool named = false;
        for (const pugi::xml_node child : object.children("object")) {
            if (info(child, "NodeGUID").empty()) continue;
            named = true;
            read_ports(child, add_nic(device, child.attribute("name").value(), draft), device);
        }
        if (!named && device.is_rdma_nic()) add_nic(device, "", draft);
    }

    void read_gpu(pugi::xml_node object, const XmlDevice& device) const {
        BusGpu& found = add_gpu(device, draft);
        for (const pugi::xml_node child : object.children("object")) {
            const std::string_view name = child.attribute("name").value();
            const bool nvml = name.starts_with("nvml");
            if (!nvml && !name.starts_with("cuda")) continue;
            if (nvml || !found.index) found.index = parse_count(name.substr(4));
            const std::string model(info(child, "GPUModel"));
            if (!model.empty()) found.gpu.name.learn(model, source.cite(child));
        }
    }

    /// The infos are named "Port1State", "Port1LID", "Port1GID0" and so on.
    void read_ports(pugi::xml_node object, Nic& nic, const XmlDevice& device) const {
        for (const pugi::xml_node entry : object.children("info")) {
            const std::string_view name = entry.attribute("name").value();
            const std::string_view value = entry.attribute("value").value();
            if (!name.starts_with("Port")) continue;
            const std::size_t end = std::min(name.find_first_not_of("0123456789", 4), name.size());
            const auto number = parse_count(name.substr(4, end - 4));
            if (!number) continue;
            const EvidenceRef evidence = source.cite(entry);
            Port& port = draft.port(nic, *number, evidence);
            const std::string_view field = name.substr(end);
            if (const int state = parse_count(value).value_or(0); field == "State") {
                draft.learn_hardware(
                    port.state,
                    state >= 1 && state <= 4 ? static_cast<PortState>(state - 1) : PortState::down,
                    evidence, "a port's state");
            } else if (field == "LID" && !nic.is_libfabric_only()) {
                const bool infiniband = parse_hex(value).value_or(0) != 0 || device.is_infiniband();
                port.link_layer.learn(infiniband ? LinkLayer::infiniband : LinkLayer::ethernet,
                                      inferred_from(evidence));
            } else if (field.starts_with("GID")) {
                learn_gid(port, parse_count(field.substr(3)).value_or(0), value, evidence);
            }
        }
    }
};

}  // namespace

void read_hwloc_topology(pugi::xml_node topology, const XmlSource& source, NodeDraft& draft) {
    for (const pugi::xml_node machine : topology.children("object")) {
        HwlocWalk{source, draft}.visit(machine, {});
        draft.recognise("hwloc XML");
    }
}

}  // namespace shmemtune
