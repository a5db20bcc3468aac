#include "evidence/readers/nic_values.h"
#include "evidence/readers/xml_topology.h"

namespace shmemtune {
namespace {

int hex_attribute(pugi::xml_node element, const char* name) {
    return parse_hex(element.attribute(name).value()).value_or(0);
}

struct NcclWalk {
    const XmlSource& source;
    NodeDraft& draft;

    /// NCCL writes one element for a switch's two ports, and none for the root bus or port.
    void visit(pugi::xml_node pci, PciPlace place) const {
        const std::string id = pci.attribute("busid").value();
        place.ancestors.push_back("above " + id);
        const auto bus_id = parse_bus_id(id);
        place.evidence = source.cite(pci);
        const XmlDevice device{bus_id.value_or(""), hex_attribute(pci, "class") >> 8,
                               hex_attribute(pci, "vendor"), hex_attribute(pci, "device"), place};
        if (bus_id && (device.is_nvidia_gpu() || pci.child("gpu"))) {
            read_gpu(pci.child("gpu"), device);
        } else if (bus_id) {
            read_nic(pci.child("nic"), device);
        }
        place.ancestors.push_back(id);
        for (const pugi::xml_node child : pci.children("pci")) visit(child, place);
    }

    void read_gpu(pugi::xml_node details, const XmlDevice& device) const {
        BusGpu& found = add_gpu(device, draft);
        if (const auto index = parse_count(details.attribute("dev").value())) found.index = index;
        if (const auto sm = parse_count(details.attribute("sm").value())) {
            found.gpu.compute_capability.learn(Version{*sm / 10, *sm % 10}.text(),
                                               source.cite(details));
        }
    }

    void read_nic(pugi::xml_node details, const XmlDevice& device) const {
        bool named = false;
        for (const pugi::xml_node net : details.children("net")) {
            // A socket interface has no port number. NCCL joins the names of ports that it fuses.
            const int number = net.attribute("port").as_int();
            const std::string_view name = net.attribute("name").value();
            if (number <= 0 || name.empty() || contains(name, "+")) continue;
            named = true;
            const EvidenceRef evidence = inferred_from(source.cite(net));
            Nic& nic = add_nic(device, name, draft);
            Port& port = draft.port(nic, number, evidence);
            // NCCL lists only the ports that were up when it wrote the file.
            port.state.learn(PortState::active, evidence);
            port.link_layer.learn(nic.is_libfabric_only()  ? LinkLayer::other
                                  : device.is_infiniband() ? LinkLayer::infiniband
                                                           : LinkLayer::ethernet,
                                  evidence);
            const double megabits = net.attribute("speed").as_double();
            if (megabits > 0) port.rate_gbps.learn(megabits / 1000, evidence);
        }
        const bool listed_by_hand = device.pci_class == 0x0200 && device.vendor == 0 && !details;
        if (!named && (device.is_rdma_nic() || listed_by_hand)) add_nic(device, "", draft);
    }
};

}  // namespace

void read_nccl_topology(pugi::xml_node system, const XmlSource& source, NodeDraft& draft) {
    for (const pugi::xml_node cpu : system.children("cpu")) {
        for (const pugi::xml_node pci : cpu.children("pci")) {
            // The file cannot tell PHB from NODE, so each branch gets a root bus of its own.
            const std::string root = std::string("root of ") + pci.attribute("busid").value();
            NcclWalk{source, draft}.visit(pci, {{root}, cpu.attribute("numaid").as_int(-1)});
        }
        draft.recognise("NCCL topology XML");
    }
}

}  // namespace shmemtune
