#include "nvshmem/nic_choice.h"

#include <numeric>

#include "nvshmem/variables.h"
#include "support/add_once.h"

namespace shmemtune {
namespace {

bool is_proxy_verbs(Transport transport) {
    return transport == Transport::ibrc || transport == Transport::ibdevx;
}

bool multi_port_is_on(Transport transport, const Release& release,
                      const EffectiveSettings& settings) {
    if (release.has(Behaviour::multi_nic)) {
        return settings.flag(variable::multi_port, settings.flag(variable::ibgda_multi_port, true));
    }
    if (!supports_several_nics(transport, release)) return false;
    return transport != Transport::ibgda || settings.flag(variable::ibgda_multi_port);
}

std::size_t nic_limit(Transport transport, const EffectiveSettings& settings) {
    if (transport == Transport::libfabric) {
        return std::max(1L, settings.number(variable::libfabric_max_nics, 16));
    }
    const long cap = is_proxy_verbs(transport) ? settings.number(variable::max_nics, 0) : 0;
    return cap > 0 ? std::min<std::size_t>(cap, most_nics_per_pe) : most_nics_per_pe;
}

SlotList slots_of(const PluginView& view, Transport transport, const Release& release,
                  const EffectiveSettings& settings) {
    if (uses_verbs(transport)) return build_slots(view.ports, transport, release, settings);
    SlotList slots{.ports = std::vector<std::size_t>(view.ports.size())};
    std::iota(slots.ports.begin(), slots.ports.end(), 0);
    if (slots.ports.empty()) slots.failure = "no NIC is seen";
    return slots;
}

/// None if a distance that it needs is unknown.
std::optional<Picks> picks_by_distance(const PluginView& view, const std::vector<std::size_t>& gpus,
                                       const SlotList& slots, const Release& release,
                                       const EffectiveSettings& settings) {
    const bool over_all_gpus = release.has(Behaviour::netdevs_policy) &&
                               iequals(settings.text(variable::netdevs_policy).value_or(""),
                                       "EXTERNAL_SHARING_PCIE_SWITCH_NIC_EXCLUSIVE");
    std::vector<std::size_t> entities = gpus;
    if (over_all_gpus) {
        entities.resize(view.distances.size());
        std::iota(entities.begin(), entities.end(), 0);
    }
    std::vector<std::vector<Distance>> table;
    for (const std::size_t gpu : entities) {
        auto& row = table.emplace_back();
        for (const std::size_t port : slots.ports) {
            if (!view.distances[gpu][port]) return std::nullopt;
            row.push_back(*view.distances[gpu][port]);
        }
    }
    const Picks by_entity = automatic_picks(table, release);
    if (!over_all_gpus) return by_entity;
    Picks by_pe;
    for (const std::size_t gpu : gpus) by_pe.push_back(by_entity[gpu]);
    return by_pe;
}

Picks ports_in_use(const Picks& picks, const SlotList& slots, std::size_t limit, bool even) {
    Picks used;
    for (const auto& own : picks) {
        auto& ports = used.emplace_back();
        for (const std::size_t slot : own) {
            const std::size_t port = slots.ports[slot];
            if (ports.size() < limit) add_once(ports, port);
        }
        if (even) limit = ports.size();
    }
    for (auto& ports : used) ports.resize(std::min(ports.size(), limit));
    return used;
}

}  // namespace

bool supports_several_nics(Transport transport, const Release& release) {
    if (transport == Transport::libfabric) return release.has(Behaviour::libfabric_multi_nic);
    if (transport == Transport::ibgda) return release.has(Behaviour::ibgda_multi_port);
    return !is_proxy_verbs(transport) || release.has(Behaviour::multi_nic);
}

NicChoice choose_nics(const PluginView& view, const std::vector<std::size_t>& gpus,
                      Transport transport, const Release& release,
                      const EffectiveSettings& settings) {
    const SlotList slots = slots_of(view, transport, release, settings);
    if (!slots.failure.empty()) return {NicChoice::Outcome::fails, slots.failure};

    const bool multi_port = multi_port_is_on(transport, release, settings);
    const auto picks =
        slots.ports.size() == 1 || settings.flag(variable::mapping_flag)
            ? explicit_picks(gpus.size(), slots, multi_port && release.has(Behaviour::multi_nic))
            : picks_by_distance(view, gpus, slots, release, settings);
    if (!picks) {
        return {NicChoice::Outcome::unknown,
                "it weighs a port whose distance from the GPUs is not known", slots.ports};
    }
    // ibrc and ibdevx cut every PE to the smallest count in the job.
    const std::size_t limit = multi_port ? nic_limit(transport, settings) : 1;
    return {.slots = slots.ports,
            .ports = ports_in_use(*picks, slots, limit, is_proxy_verbs(transport))};
}

}  // namespace shmemtune
