#include "views/mapping_table.h"

#include "support/format.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

const PortId* port_at(const Mapping& mapping, std::size_t pe, std::size_t position) {
    return pe < mapping.size() && position < mapping[pe].size() ? &mapping[pe][position] : nullptr;
}

std::string distance_text(const Gpu& gpu, const PortId& id) {
    const auto distance = gpu.distance_to(id.hca);
    return distance.known() ? std::string(name_of(*distance)) : "?";
}

std::string sharing_note(const Mapping& mapping, const PortId& id) {
    const auto users =
        std::ranges::count_if(mapping, [&](const auto& own) { return includes(own, id); });
    return users > 1 ? formatted("shared by {}", users) : "";
}

}  // namespace

Table mapping_table(const Node& node, const std::vector<const Gpu*>& gpus, const Mapping& mapping,
                    const std::vector<OtherMapping>& others) {
    Table table{{"PE", "GPU", "GPU bus id", "Best port", "NIC bus id", "Distance", "Notes"}};
    for (const OtherMapping& other : others) table.header.push_back(other.title);
    for (std::size_t pe = 0; pe < gpus.size(); ++pe) {
        const Gpu& gpu = *gpus[pe];
        for (std::size_t position = 0;; ++position) {
            std::vector<std::string> row{std::to_string(pe), std::to_string(gpu.index),
                                         gpu.bus_id.value_or("")};
            const PortId* own = port_at(mapping, pe, position);
            if (own) {
                row.insert(row.end(), {own->text(), node.find_nic(own->hca)->bus_id.value_or(""),
                                       distance_text(gpu, *own), sharing_note(mapping, *own)});
            }
            row.resize(table.header.size() - others.size());
            bool has_port = own != nullptr;
            for (const OtherMapping& other : others) {
                const PortId* id = port_at(*other.mapping, pe, position);
                row.push_back(id ? id->text() + " " + distance_text(gpu, *id) : "");
                has_port |= id != nullptr;
            }
            if (!has_port) break;
            table.rows.push_back(std::move(row));
        }
    }
    return without_empty_columns(std::move(table));
}

}  // namespace shmemtune
