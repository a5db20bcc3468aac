#include "advice/nics/nic_settings.h"

#include <set>
#include <span>

#include "nvshmem/variables.h"
#include "support/format.h"

namespace shmemtune {
namespace {

std::vector<PortId> flattened(const Mapping& mapping) {
    std::vector<PortId> slots;
    for (const auto& own : mapping) slots.insert(slots.end(), own.begin(), own.end());
    return slots;
}

/// Neighbours that are equal become one `hca:port:count`, which no release folds.
NicSettings spell_out(std::span<const PortId> slots, bool several) {
    std::vector<std::string> entries;
    for (auto run = slots.begin(); run != slots.end();) {
        const auto end =
            std::find_if(run, slots.end(), [&](const PortId& id) { return id != *run; });
        entries.push_back(formatted("{}:{}", run->text(), end - run));
        run = end;
    }
    NicSettings settings{
        {{variable::mapping_flag, "1"}, {variable::hca_mapping, join(entries, ",")}},
        {variable::hca_list}};
    if (several) {
        settings.wanted.emplace_back(variable::multi_port, "1");
        settings.unwanted.emplace_back(variable::max_nics);
    }
    return settings;
}

}  // namespace

NicSettings default_settings() {
    return {{},
            {variable::mapping_flag, variable::hca_list, variable::hca_mapping,
             variable::multi_port, variable::ibgda_multi_port, variable::max_nics}};
}

std::vector<NicSettings> shared_settings(const Mapping& mapping) {
    const std::vector<PortId> slots = flattened(mapping);
    const bool several = slots.size() > mapping.size();
    std::vector<NicSettings> forms{spell_out(slots, several)};
    for (std::size_t period = 1; period < slots.size() && !several; ++period) {
        const auto rest = std::span(slots).subspan(period);
        if (std::equal(rest.begin(), rest.end(), slots.begin()))
            forms.push_back(spell_out(std::span(slots).first(period), false));
    }
    return forms;
}

std::vector<NicSettings> automatic_multi_nic_settings(const Mapping& mapping, bool ibgda) {
    NicSettings among_all{{{variable::mapping_flag, "0"}}, {variable::hca_mapping}};
    if (ibgda) among_all.wanted.emplace_back(variable::ibgda_multi_port, "1");
    NicSettings among_ours = among_all;
    among_all.unwanted.emplace_back(variable::hca_list);
    std::vector<std::string> ports;
    for (const PortId& id : flattened(mapping)) ports.push_back(id.text());
    std::ranges::sort(ports, natural_less);
    among_ours.wanted.emplace_back(variable::hca_list, join(ports, ","));
    return {among_all, among_ours};
}

NicSettings rank_settings(const Mapping& mapping, std::size_t pe) {
    const std::vector<PortId>& own = mapping[pe];
    if (own.size() == 1) {
        return {{{variable::mapping_flag, "1"}, {variable::hca_list, own[0].text()}},
                {variable::hca_mapping}};
    }
    // NVSHMEM cuts the slots into a block for each PE. Padding both ends puts ours in this PE's.
    std::vector<PortId> slots(pe * own.size(), own.front());
    slots.insert(slots.end(), own.begin(), own.end());
    slots.resize(mapping.size() * own.size(), own.back());
    return spell_out(slots, true);
}

NicSettings with_prefix(NicSettings settings, const Mapping& mapping) {
    std::string prefix = mapping.front().front().hca;
    for (const PortId& id : flattened(mapping))
        prefix.erase(std::ranges::mismatch(prefix, id.hca).in1, prefix.end());
    settings.wanted.emplace_back(variable::hca_prefix, prefix);
    return settings;
}

}  // namespace shmemtune
