#include "views/node_figure.h"

#include <map>
#include <set>

#include "report/picture.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/text.h"
#include "views/node_frames.h"

namespace shmemtune {
namespace {

std::string known_details(std::vector<std::string> details) {
    std::erase(details, "");
    return join(details, ", ");
}

NodeDiagram::Device gpu_device(const Gpu& gpu) {
    const std::string name = formatted("GPU {}", gpu.index);
    return {name, "", known_details({name, gpu.name.value_or(""), gpu.bus_id.value_or("")})};
}

NodeDiagram::Device port_device(const NodePort& at) {
    const Port& port = *at.port;
    const std::string name = at.nic->ports.empty() ? at.id.hca : at.id.text();
    const std::string state(port.state.known() ? name_of(*port.state) : "");
    const bool is_down = port.state.known() && !port.state.is(PortState::active);
    return {name,
            is_down                                     ? state
            : port.link_layer.is(LinkLayer::ethernet)   ? "Eth"
            : port.link_layer.is(LinkLayer::infiniband) ? "IB"
                                                        : "",
            known_details({name, state,
                           port.rate_gbps.known() ? formatted("{} Gb/s", *port.rate_gbps) : "",
                           at.nic->bus_id.value_or(""), port.netdev}),
            is_down};
}

class NodePicture {
public:
    explicit NodePicture(const Node& node) : node_(node) {
        const std::vector<NodePort> ports = ports_of(node);
        for (const Gpu& gpu : node.gpus) diagram_.gpus.push_back(gpu_device(gpu));
        for (const NodePort& at : ports) {
            port_places_[at.id] = diagram_.ports.size();
            diagram_.ports.push_back(port_device(at));
        }
        NodeFrames frames = infer_node_frames(node, ports);
        diagram_.domains = std::move(frames.domains);
        if (!node.hostname.empty()) say(formatted("This is {}.", node.hostname));
        if (std::ranges::any_of(diagram_.domains, &NodeDiagram::Domain::is_placed))
            say("Switches, host bridges and NUMA nodes are inferred from the distances.");
        if (!frames.fits_a_tree)
            say("These fit no tree, so some devices are farther apart than their frame says.");
    }

    void mark_devices(const NicAdvice& advice) {
        std::map<std::size_t, std::vector<int>> pes;
        for (int pe = 0; const Gpu* gpu : advice.gpus) pes[place_of(*gpu)].push_back(pe++);
        for (const auto& [gpu, own] : pes) diagram_.gpus[gpu].note = "PE " + number_ranges(own);
        for (const ExcludedPort& port : advice.ports.excluded) {
            if (!port_places_.contains(port.id)) continue;
            NodeDiagram::Device& device = diagram_.ports[port_places_.at(port.id)];
            device.is_left_out = true;
            device.details += ". Excluded: " + port.reason;
        }
    }

    void add_panel(std::string title, const Mapping& mapping, const NicAdvice& advice) {
        NodeDiagram::Panel panel{std::move(title)};
        std::set<std::size_t> used;
        std::optional<Distance> worst;
        bool knows_all = true;
        for (std::size_t pe = 0; pe < std::min(mapping.size(), advice.gpus.size()); ++pe) {
            const Gpu& gpu = *advice.gpus[pe];
            const auto advised =
                pe < advice.mapping.size() ? farthest(gpu, advice.mapping[pe]) : std::nullopt;
            for (const PortId& id : mapping[pe]) {
                if (!port_places_.contains(id)) continue;
                const auto distance = farthest(gpu, {id});
                panel.links.push_back({place_of(gpu), port_places_.at(id),
                                       distance ? std::string(name_of(*distance)) : "?",
                                       advised && distance > advised});
                used.insert(panel.links.back().port);
                worst = std::max(worst, distance);
                knows_all &= distance.has_value();
            }
        }
        panel.summary = formatted("{} on {}; the worst distance is {}",
                                  count_of(mapping.size(), "PE"), count_of(used.size(), "port"),
                                  worst && knows_all ? name_of(*worst) : "unknown");
        diagram_.panels.push_back(std::move(panel));
    }

    void say(std::string text) { caption_.push_back(std::move(text)); }

    void add_to(Document& document) {
        if (diagram_.domains.empty()) return;
        const auto has_far_link = [](const NodeDiagram::Panel& panel) {
            return std::ranges::any_of(panel.links, &NodeDiagram::Link::is_far);
        };
        if (std::ranges::any_of(diagram_.panels, has_far_link))
            say("A dashed line is a longer way than the advised one.");
        if (std::ranges::any_of(diagram_.ports, &NodeDiagram::Device::is_left_out))
            say("A port that is struck out is down or excluded.");
        document.figure({std::move(diagram_), join(caption_, " ")});
    }

private:
    static std::optional<Distance> farthest(const Gpu& gpu, const std::vector<PortId>& ports) {
        std::optional<Distance> found;
        for (const PortId& id : ports) {
            if (const auto distance = gpu.distance_to(id.hca); distance.known())
                found = std::max(found.value_or(*distance), *distance);
        }
        return found;
    }

    [[nodiscard]] std::size_t place_of(const Gpu& gpu) const {
        return std::ranges::find(node_.gpus, gpu.index, &Gpu::index) - node_.gpus.begin();
    }

    const Node& node_;
    NodeDiagram diagram_;
    std::map<PortId, std::size_t> port_places_;
    std::vector<std::string> caption_;
};

}  // namespace

void add_node_figure(Document& document, const Node& node) {
    NodePicture(node).add_to(document);
}

void add_mapping_figure(Document& document, const Node& node, const NicAdvice& advice) {
    NodePicture picture(node);
    picture.mark_devices(advice);
    const std::string advised = advice.missing.empty() ? "Advised" : "Advised (conditional)";
    const bool modes_agree = std::ranges::all_of(advice.current, [&](const Prediction& one) {
        return same_ports(one.mapping, advice.current.front().mapping);
    });
    bool shows_advised = advice.mapping.empty();
    for (const Prediction& now : advice.current) {
        const std::string title =
            formatted("Now, {}{}", advice.by_default.empty() ? "by default" : "with your settings",
                      modes_agree ? "" : formatted(", in {} mode", now.mode));
        if (now.outcome != NicChoice::Outcome::chosen) {
            picture.say(formatted("{}, {}.", title,
                                  now.outcome == NicChoice::Outcome::fails
                                      ? "the transport does not start"
                                      : "NVSHMEM's choice is not known"));
        } else if (modes_agree && same_ports(now.mapping, advice.mapping)) {
            picture.add_panel(formatted("{}, and as {}", title, lower(advised)), now.mapping,
                              advice);
            shows_advised = true;
        } else {
            picture.add_panel(title, now.mapping, advice);
        }
        if (modes_agree) break;
    }
    if (!shows_advised) picture.add_panel(advised, advice.mapping, advice);
    if (std::ranges::count(advice.current, NicChoice::Outcome::chosen, &Prediction::outcome) > 0)
        picture.say("What NVSHMEM picks now is modelled from its source.");
    picture.add_to(document);
}

}  // namespace shmemtune
