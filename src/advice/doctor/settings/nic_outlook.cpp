#include "advice/doctor/settings/nic_outlook.h"

#include "advice/doctor/node/network.h"
#include "advice/doctor/settings/parts.h"
#include "advice/doctor/settings/reading.h"
#include "nvshmem/variables.h"
#include "support/add_once.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

/// The job's GPUs in local PE order: one PE for each, unless the flags say otherwise.
std::vector<const Gpu*> gpus_of_job(const Subject& subject) {
    std::vector<const Gpu*> gpus;
    for (const int index : subject.job.gpus) gpus.push_back(subject.node.find_gpu(index));
    if (gpus.empty()) {
        for (const Gpu& gpu : subject.node.gpus) gpus.push_back(&gpu);
        if (subject.job.local_pes.value_or(std::ssize(gpus)) != std::ssize(gpus)) return {};
    }
    return includes(gpus, nullptr) ? std::vector<const Gpu*>{} : gpus;
}

std::vector<std::string> hca_variables() {
    return {variable::hca_list, variable::hca_mapping, variable::mapping_flag};
}

std::optional<Distance> farthest_of(const Gpu& gpu, const std::vector<PortId>& ports) {
    std::optional<Distance> farthest;
    for (const PortId& id : ports) {
        const auto distance = gpu.distance_to(id.hca).get();
        if (!distance) return std::nullopt;
        farthest = std::max(farthest, distance);
    }
    return farthest;
}

std::optional<LinkLayer> layer_of_port(const Node& node, const PortId& id) {
    for (const NodePort& at : ports_of(node)) {
        if (at.id == id) return at.port->link_layer.get();
    }
    return std::nullopt;
}

/// No more than one for each PE.
std::size_t ports_in_use(const Mapping& mapping) {
    std::vector<PortId> used;
    for (const auto& own : mapping) {
        for (const PortId& id : own) {
            add_once(used, id);
        }
    }
    return std::min(used.size(), mapping.size());
}

NicOutlook compare_with_default(const Subject& subject, const Prediction& own,
                                const Prediction& usual) {
    if (own.mapping.empty() || usual.mapping.empty()) return {};
    const std::vector<const Gpu*> gpus = gpus_of_job(subject);
    std::vector<std::optional<LinkLayer>> layers;
    for (const auto& ports : own.mapping)
        layers.push_back(layer_of_port(subject.node, ports.front()));
    std::vector<int> moved;
    std::string example;
    for (std::size_t pe = 0; pe < gpus.size(); ++pe) {
        const auto now = farthest_of(*gpus[pe], own.mapping[pe]);
        const auto before = farthest_of(*gpus[pe], usual.mapping[pe]);
        if (!now || !before) return {};
        // Behind a switch all NICs are near, and one on a network that the job avoids is no choice.
        if (*now <= std::max(*before, Distance::pxb) ||
            !includes(layers, layer_of_port(subject.node, usual.mapping[pe].front())))
            continue;
        if (moved.empty())
            example = formatted("PE {} goes from {} to {}", pe, name_of(*before), name_of(*now));
        moved.push_back(static_cast<int>(pe));
    }
    if (moved.empty()) return {NicOutlook::Kind::as_near};
    return {
        NicOutlook::Kind::farther,
        formatted("{} of {} PEs get{} a farther NIC than by default{}{}: {}", moved.size(),
                  gpus.size(), moved.size() == 1 ? "s" : "",
                  subject.job.gpus.empty() ? ", with one PE on each GPU in order" : "",
                  own.mode.empty() ? "" : formatted(", in DeepEP's {} mode", own.mode), example),
        ports_in_use(usual.mapping) < ports_in_use(own.mapping)};
}

}  // namespace

std::optional<Forecast> forecast_for(const Subject& subject) {
    const std::vector<const Gpu*> gpus = gpus_of_job(subject);
    const Plugins wanted = wanted_plugins(subject);
    if (gpus.empty() || !has_port_listing(subject.node) || !(wanted & plugins::verbs))
        return std::nullopt;
    const Transport host = subject.settings.host_transport();
    const Transport transport = (wanted & plugins::ibgda) ? Transport::ibgda
                                : uses_verbs(host)        ? host
                                                          : Transport::ibrc;
    return Forecast(subject.node, gpus, transport, subject.job.is_deepep());
}

NicOutlook nic_outlook(const Subject& subject, const Settings& settings, const Release& release) {
    // It may put the PEs on the GPUs in another order.
    if (subject.job.gpus.empty() && subject.settings.find("CUDA_VISIBLE_DEVICES")) return {};
    const auto forecast = forecast_for(subject);
    if (!forecast) return {};
    const auto own = forecast->under(settings, release);
    const auto usual = forecast->under(
        applied(settings, exports_for(settings, release, {}, hca_variables())), release);
    bool all_known = true;
    for (std::size_t mode = 0; mode < forecast->modes(); ++mode) {
        NicOutlook likeliest = compare_with_default(subject, own[mode], usual[mode]);
        for (std::size_t at = mode + forecast->modes(); at < own.size(); at += forecast->modes()) {
            if (compare_with_default(subject, own[at], usual[at]).kind != likeliest.kind)
                likeliest = {};
        }
        if (likeliest.kind == NicOutlook::Kind::farther) return likeliest;
        all_known &= likeliest.kind == NicOutlook::Kind::as_near;
    }
    return {all_known ? NicOutlook::Kind::as_near : NicOutlook::Kind::unknown};
}

std::string NicOutlook::objection() const {
    return formatted("With {}=1, {}. `shmemtune nics` gives settings that keep the NICs near.",
                     variable::mapping_flag, loss);
}

NicOutlook outlook_with_flag(const Subject& subject, const Release& release) {
    const Settings& now = subject.node.settings;
    return nic_outlook(
        subject, applied(now, exports_for(now, release, {{variable::mapping_flag, "1"}})), release);
}

Findings setting_check::farther_nics(const Subject& subject) {
    const auto filter = hca_setting(subject);
    if (!filter || network_use(subject) == NetworkUse::none) return {};
    const auto under = [&](const Version& version) {
        return nic_outlook(subject, subject.node.settings,
                           subject.release.value_or(Release(version)));
    };
    const NicOutlook outlook = under(newest_modelled);
    if (outlook.kind != NicOutlook::Kind::farther ||
        (!subject.release && under(oldest_modelled).kind != outlook.kind))
        return {};
    std::vector<std::string> unwanted = hca_variables();
    std::erase_if(unwanted, [&](const std::string& name) { return !subject.settings.find(name); });
    return {fixed_by_settings(
        outlook.shares_less ? Severity::note : Severity::warning,
        formatted("Under {}, {}. {}", filter->name, outlook.loss,
                  outlook.shares_less ? "By default more PEs share a NIC, which can cost as much."
                                      : "Their traffic then crosses the CPU, which slows it."),
        "Let NVSHMEM choose by distance. If some NICs must stay out of use, `shmemtune nics` gives "
        "the settings.",
        {filter->setting->evidence, subject.settings.evidence(variable::mapping_flag)},
        outlook.shares_less ? std::vector<std::string>() : subject.commands_to_set({}, unwanted))};
}

}  // namespace shmemtune
