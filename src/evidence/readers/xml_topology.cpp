#include "evidence/readers/xml_topology.h"

#include "evidence/readers/nic_values.h"

namespace shmemtune {

std::size_t XmlSource::line_at(std::ptrdiff_t offset) const {
    const auto position = static_cast<std::size_t>(std::max<std::ptrdiff_t>(offset, 0));
    const auto after =
        std::ranges::upper_bound(lines, position, {}, [](auto& at) { return at.first; });
    return std::prev(after)->second;
}

EvidenceRef XmlSource::cite(pugi::xml_node element) const {
    const std::ptrdiff_t offset = std::max<std::ptrdiff_t>(element.offset_debug() - 1, 0);
    const std::string_view tag = std::string_view(text).substr(offset, 200);
    return shmemtune::cite({file, line_at(offset), printable(tag.substr(0, tag.find('\n')))});
}

BusGpu& add_gpu(const XmlDevice& device, NodeDraft& draft) {
    BusGpu& found = draft.gpu_on_bus(device.bus_id, device.place.evidence);
    if (!found.gpu.place) found.gpu.place = device.place;
    return found;
}

Nic& add_nic(const XmlDevice& device, std::string_view name, NodeDraft& draft) {
    const EvidenceRef& evidence = device.place.evidence;
    Nic& nic = draft.nic(name.empty() ? device.bus_id : name, evidence);
    nic.named = !name.empty();
    if (!nic.place) nic.place = device.place;
    draft.learn_hardware(nic.bus_id, device.bus_id, evidence, "a NIC's bus id");
    const auto family =
        device.vendor != 0 ? family_by_ids(device.vendor, device.part) : std::nullopt;
    if (family) draft.learn(nic.family, *family, evidence, "a NIC's kind");
    return nic;
}

}  // namespace shmemtune
