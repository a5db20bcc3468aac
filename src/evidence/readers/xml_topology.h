#pragma once

#include <pugixml.hpp>

#include <string>
#include <vector>

#include "evidence/readers/node_draft.h"

namespace shmemtune {

/// One XML document inside an input.
struct XmlSource {
    std::string file;
    std::string text;
    /// Where each of its lines starts in `text`, and that line's number in the input.
    std::vector<std::pair<std::size_t, std::size_t>> lines;

    [[nodiscard]] std::size_t line_at(std::ptrdiff_t offset) const;
    [[nodiscard]] EvidenceRef cite(pugi::xml_node element) const;
};

/// A PCI function, as both kinds of topology file describe it.
struct XmlDevice {
    std::string bus_id;
    int pci_class = 0;  ///< Class and subclass, such as 0x0302.
    int vendor = 0;     ///< 0 where the file leaves it out.
    int part = 0;
    PciPlace place;

    [[nodiscard]] bool is_nvidia_gpu() const {
        return pci_class >> 8 == 0x03 && (vendor == 0x10de || vendor == 0);
    }
    [[nodiscard]] bool is_infiniband() const { return pci_class == 0x0207 || pci_class == 0x0c06; }
    [[nodiscard]] bool is_rdma_nic() const {
        const bool efa = vendor == 0x1d0f && part >> 4 == 0xefa;
        return is_infiniband() || (pci_class == 0x0200 && (vendor == 0x15b3 || efa));
    }
};

BusGpu& add_gpu(const XmlDevice& device, NodeDraft& draft);

/// Without a name, the NIC goes by its bus id.
Nic& add_nic(const XmlDevice& device, std::string_view name, NodeDraft& draft);

void read_nccl_topology(pugi::xml_node system, const XmlSource& source, NodeDraft& draft);
void read_hwloc_topology(pugi::xml_node topology, const XmlSource& source, NodeDraft& draft);

}  // namespace shmemtune
