#include "advice/nics/forecast.h"

#include "nvshmem/variables.h"
#include "support/format.h"

namespace shmemtune {
namespace {

constexpr auto one_pe_worlds = "normal";

/// The ports that the transport would meet, in the node's order.
std::vector<NodePort> visible_ports(const Node& node, Transport transport) {
    const bool listed = has_port_listing(node);
    std::vector<NodePort> ports = ports_of(node);
    std::erase_if(ports, [&](const NodePort& at) {
        if (!uses_verbs(transport))
            return !at.nic->is_libfabric_only() || at.port->state.is(PortState::down);
        const bool hidden =
            listed && at.nic->named && at.nic->ports.empty() && !at.nic->openable.known();
        return hidden || at.nic->openable.is(false) || at.nic->family.is(NicFamily::cxi);
    });
    return ports;
}

std::optional<Distance> distance_for_nvshmem(const Gpu& gpu, const Nic& nic) {
    const auto has_path = [](const auto& place) { return place && !place->sysfs_path.empty(); };
    if (has_path(gpu.place) && has_path(nic.place)) return path_distance(*gpu.place, *nic.place);
    return gpu.distance_to(nic.name).get();
}

/// A fact that is unknown is taken to allow the port. Exports are withheld in that case anyway.
PluginView view_of(const std::vector<NodePort>& ports, const std::vector<const Gpu*>& gpus) {
    PluginView view;
    for (const NodePort& at : ports) {
        const LinkLayer usual =
            at.nic->is_libfabric_only() ? LinkLayer::other : LinkLayer::infiniband;
        view.ports.push_back({at.id,
                              at.port->state.value_or(PortState::active) == PortState::active,
                              at.port->link_layer.value_or(usual),
                              at.nic->family.value_or(NicFamily::mlx5) == NicFamily::mlx5,
                              at.port->lacks_roce_address()});
    }
    for (const Gpu* gpu : gpus) {
        auto& row = view.distances.emplace_back();
        for (const NodePort& at : ports) row.push_back(distance_for_nvshmem(*gpu, *at.nic));
    }
    return view;
}

std::vector<const Gpu*> gpus_in_bus_order(const Node& node) {
    std::vector<const Gpu*> gpus;
    for (const Gpu& gpu : node.gpus) gpus.push_back(&gpu);
    for (const Gpu& gpu : node.hidden_gpus) gpus.push_back(&gpu);
    if (std::ranges::all_of(gpus, [](const Gpu* gpu) { return gpu->bus_id.known(); })) {
        std::ranges::stable_sort(gpus, {}, [](const Gpu* gpu) { return *gpu->bus_id; });
    }
    return gpus;
}

const char* uncertain_setting(const EffectiveSettings& settings) {
    for (const char* name : variable::nic_choice) {
        if (const Setting* setting = settings.find(name); setting && setting->uncertain)
            return name;
    }
    return nullptr;
}

}  // namespace

Forecast::Forecast(const Node& node, const std::vector<const Gpu*>& gpus, Transport transport,
                   bool deepep)
    : modes_(deepep ? std::vector<std::string>{one_pe_worlds, "low-latency"}
                    : std::vector<std::string>{""}),
      transport_(transport) {
    const auto all_gpus = gpus_in_bus_order(node);
    for (const Gpu* gpu : gpus)
        rows_.push_back(std::ranges::find(all_gpus, gpu) - all_gpus.begin());

    const std::vector<NodePort> as_seen = visible_ports(node, transport);
    std::vector<NodePort> numeric = as_seen;
    std::ranges::stable_sort(numeric, natural_less, [](const NodePort& at) { return at.id.hca; });
    std::vector<std::vector<NodePort>> orders{numeric, as_seen};

    const auto listing = node.verbs_order.value_or({});
    const auto position = [&](const NodePort& at) { return std::ranges::find(listing, at.id.hca); };
    if (std::ranges::all_of(as_seen,
                            [&](const NodePort& at) { return position(at) != listing.end(); })) {
        std::ranges::stable_sort(numeric, {}, position);
        order_is_assumed_ =
            listing.empty() || node.verbs_order.evidence()->basis == Basis::inferred;
        orders.insert(orders.begin(), numeric);
        if (!order_is_assumed_) orders.resize(1);
    }
    for (auto order = orders.begin(); order != orders.end(); ++order) {
        const auto is_same = [&](const auto& other) {
            return std::ranges::equal(*order, other, {}, &NodePort::id, &NodePort::id);
        };
        if (std::none_of(orders.begin(), order, is_same))
            views_.push_back(view_of(*order, all_gpus));
    }
}

/// `settings` has one entry for all PEs, or one for each.
Prediction Forecast::predict(const PluginView& view, const std::string& mode,
                             const std::vector<EffectiveSettings>& settings,
                             const Release& release) const {
    const bool alone = mode == one_pe_worlds;
    Prediction prediction{mode};
    NicChoice choice;
    for (std::size_t pe = 0; pe < rows_.size(); ++pe) {
        const EffectiveSettings& own = settings[pe % settings.size()];
        if (const char* name = uncertain_setting(own)) {
            return {mode, NicChoice::Outcome::unknown,
                    formatted("the value of {} is not certain", name)};
        }
        if (pe == 0 || alone || settings.size() > 1) {
            choice =
                choose_nics(view, alone ? std::vector{rows_[pe]} : rows_, transport_, release, own);
        }
        if (choice.outcome != NicChoice::Outcome::chosen)
            return {mode, choice.outcome, choice.reason};
        auto& ids = prediction.mapping.emplace_back();
        for (const std::size_t port : choice.ports[alone ? 0 : pe])
            ids.push_back(view.ports[port].id);
    }
    for (const std::size_t port : choice.slots) prediction.slots.push_back(view.ports[port].id);
    return prediction;
}

std::vector<Prediction> Forecast::under(const Settings& settings, const Release& release) const {
    return under_each({settings}, release);
}

std::vector<Prediction> Forecast::under_each(const std::vector<Settings>& settings,
                                             const Release& release) const {
    std::vector<EffectiveSettings> effective;
    for (const Settings& own : settings) effective.emplace_back(own, release);
    std::vector<Prediction> predictions;
    for (const PluginView& view : views_) {
        for (const std::string& mode : modes_)
            predictions.push_back(predict(view, mode, effective, release));
    }
    return predictions;
}

}  // namespace shmemtune
