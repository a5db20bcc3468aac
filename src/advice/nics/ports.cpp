#include "advice/nics/ports.h"

#include <functional>

#include "nvshmem/effective_settings.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

struct Reason {
    std::string text;
    EvidenceRef evidence;
};
using Verdict = std::optional<Reason>;

void exclude_where(PortSurvey& survey, const std::function<Verdict(const NodePort&)>& judge) {
    std::erase_if(survey.eligible, [&](const NodePort& port) {
        const Verdict reason = judge(port);
        if (reason) survey.excluded.push_back({port.id, reason->text, reason->evidence});
        return reason.has_value();
    });
}

bool is_named_by(const std::string& name, const PortId& id) {
    return name == id.hca || name == id.text();
}

Verdict disproven(const NodePort& at, const Job& job, std::optional<Transport> transport,
                  bool listed) {
    const Nic& nic = *at.nic;
    const Port& port = *at.port;
    for (const std::string& name : job.skipped_nics) {
        if (is_named_by(name, at.id))
            return Reason{"left out by --skip-nics", stated_by("--skip-nics", name)};
    }
    if (nic.is_libfabric_only()) {
        return Reason{formatted("only libfabric drives {}", name_of(*nic.family)),
                      nic.family.evidence()};
    }
    if (port.state.known() && *port.state != PortState::active) {
        return Reason{formatted("the state is {}", name_of(*port.state)), port.state.evidence()};
    }
    if (nic.openable.is(false))
        return Reason{"libibverbs does not list or cannot open the device",
                      nic.openable.evidence()};
    if (nic.named && nic.ports.empty() && listed && !nic.openable.known()) {
        return Reason{"missing from the port listing, as when a container hides a device",
                      nic.seen};
    }
    if (port.link_layer.is(LinkLayer::other)) {
        return Reason{"the link layer is neither InfiniBand nor Ethernet",
                      port.link_layer.evidence()};
    }
    if (transport && needs_mlx5(*transport) && nic.family.is(NicFamily::other)) {
        return Reason{formatted("{} needs an mlx5 NIC", name_of(*transport)),
                      nic.family.evidence()};
    }
    return std::nullopt;
}

bool is_proven(const NodePort& at) {
    return at.nic->named && at.port->state.known() && at.port->link_layer.known();
}

void note_unproven(PortSurvey& survey) {
    std::vector<std::string> unnamed;
    std::vector<std::string> stateless;
    for (const NodePort& at : survey.eligible) {
        if (!is_proven(at)) (at.nic->named ? stateless : unnamed).push_back(at.id.hca);
    }
    if (!unnamed.empty()) {
        const bool are_labels = unnamed.front().starts_with("NIC");
        survey.missing.push_back(
            {"nic-names", formatted("no device name is known for {}", list_of(unnamed)),
             are_labels ? "paste `nvidia-smi topo -m` down to the end of its NIC Legend"
                        : "add the output of `nvidia-smi topo -m` or `ibdev2netdev -v`"});
    }
    if (!stateless.empty() || (!unnamed.empty() && unnamed.size() == survey.eligible.size())) {
        survey.missing.push_back({"port-states",
                                  formatted("the state and link layer of {} are not both known",
                                            list_of(stateless.empty() ? unnamed : stateless)),
                                  "add the output of `ibv_devinfo` or `ibstat`"});
    }
}

bool has_distances(const NodePort& port, const std::vector<const Gpu*>& gpus) {
    return std::ranges::all_of(
        gpus, [&](const Gpu* gpu) { return gpu->distance_to(port.id.hca).known(); });
}

/// The one asked for, or else the larger group, InfiniBand on a tie.
std::optional<LinkLayer> choose_link_layer(const std::vector<NodePort>& ports, const Job& job) {
    if (job.link_layer) return job.link_layer;
    if (job.fabric.is(Fabric::infiniband)) return LinkLayer::infiniband;
    if (job.fabric.is(Fabric::roce)) return LinkLayer::ethernet;
    const auto count = [&](LinkLayer layer) {
        return std::ranges::count_if(
            ports, [&](const NodePort& at) { return at.port->link_layer.is(layer); });
    };
    if (count(LinkLayer::ethernet) > count(LinkLayer::infiniband)) return LinkLayer::ethernet;
    return count(LinkLayer::infiniband) > 0 ? std::optional(LinkLayer::infiniband) : std::nullopt;
}

/// Ethernet ports that may serve only storage must not silently outvote InfiniBand.
void note_unproven_majority(PortSurvey& survey) {
    const auto is_infiniband = [](const NodePort& at) {
        return at.port->link_layer.is(LinkLayer::infiniband);
    };
    const auto has_roce = [&](const NodePort& at) {
        return !is_infiniband(at) && at.port->roce_address();
    };
    if (std::ranges::none_of(survey.eligible, is_infiniband) ||
        std::ranges::any_of(survey.eligible, has_roce))
        return;
    survey.missing.push_back(
        {"link-layer",
         "the Ethernet ports outnumber the InfiniBand ones, but nothing shows that they carry RoCE",
         "add `--link-layer infiniband`, or `--fabric roce` if the job uses them"});
}

void check_skipped_names(const std::vector<NodePort>& ports, const Job& job) {
    for (const std::string& name : job.skipped_nics) {
        if (std::ranges::none_of(ports,
                                 [&](const NodePort& at) { return is_named_by(name, at.id); })) {
            throw UserError(formatted("--skip-nics names {}, which the node does not have", name));
        }
    }
}

MissingFact why_no_port(const Node& node) {
    if (node.no_rdma && node.nics.empty()) {
        return {"no-rdma-port", "the node has no RDMA device, so there is no NIC to map",
                "for a job inside one node add `--pes N --local-pes N`; in a container, pass the "
                "devices in"};
    }
    if (node.nics.empty()) {
        return {"no-rdma-port", "the evidence shows no NIC",
                "add the output of `ibv_devinfo` and `nvidia-smi topo -m`"};
    }
    return {"no-usable-port", "every port is excluded",
            "see the reason for each; `ibv_devinfo` shows what the job can reach"};
}

}  // namespace

std::string NodePort::card() const {
    return nic->bus_id.known() ? nic->bus_id->substr(0, nic->bus_id->rfind('.')) : nic->name;
}

std::vector<NodePort> ports_of(const Node& node) {
    static const Port unlisted;
    std::vector<NodePort> ports;
    for (const Nic& nic : node.nics) {
        if (nic.ports.empty()) ports.push_back({{nic.name, 1}, &nic, &unlisted});
        for (const auto& [number, port] : nic.ports)
            ports.push_back({{nic.name, number}, &nic, &port});
    }
    return ports;
}

bool has_port_listing(const Node& node) {
    return !node.port_listing_is_partial &&
           std::ranges::any_of(ports_of(node), [](const NodePort& at) {
               return at.port->state.evidence() != nullptr;
           });
}

PortSurvey survey_ports(const Node& node, const Job& job, std::optional<Transport> transport,
                        const std::vector<const Gpu*>& gpus) {
    PortSurvey survey{ports_of(node)};
    check_skipped_names(survey.eligible, job);
    const bool listed = has_port_listing(node);
    exclude_where(survey,
                  [&](const NodePort& at) { return disproven(at, job, transport, listed); });

    const bool discovers_gid = EffectiveSettings(node.settings, release_of(node)).discovers_gid();
    exclude_where(survey, [&](const NodePort& at) -> Verdict {
        if (!discovers_gid || !at.port->lacks_roce_address()) return std::nullopt;
        return Reason{"the GID table holds no IP address, so RoCE is not set up",
                      at.port->gids.begin()->second.evidence};
    });

    const auto layer = survey.link_layer = choose_link_layer(survey.eligible, job);
    if (layer == LinkLayer::ethernet && !job.link_layer && !job.fabric.known())
        note_unproven_majority(survey);
    exclude_where(survey, [&](const NodePort& at) -> Verdict {
        const auto& own = at.port->link_layer;
        if (!own.known() || *own == layer) return std::nullopt;
        return Reason{formatted("the link layer is {}, and the mapping uses {}", name_of(*own),
                                name_of(*layer)),
                      own.evidence()};
    });
    note_unproven(survey);

    const auto placed = [&](const NodePort& at) { return has_distances(at, gpus); };
    if (survey.eligible.empty()) {
        survey.missing.push_back(why_no_port(node));
    } else if (std::ranges::none_of(survey.eligible, placed)) {
        survey.missing.push_back({"distances",
                                  "no port's distance from every GPU of the job is known",
                                  "add the whole output of `nvidia-smi topo -m`"});
    }
    exclude_where(survey, [&](const NodePort& at) -> Verdict {
        return placed(at) ? Verdict()
                          : Reason{"the distance from the GPUs is not known", at.nic->seen};
    });
    // Unproven ports stand in only where there is nothing else to show.
    if (std::ranges::any_of(survey.eligible, is_proven)) {
        exclude_where(survey, [](const NodePort& at) -> Verdict {
            if (is_proven(at)) return std::nullopt;
            return Reason{
                at.nic->named ? "the state or link layer is not known" : "no device name is known",
                at.nic->seen};
        });
    }
    const auto by_name = [](const auto& a, const auto& b) {
        return a.id.hca != b.id.hca ? natural_less(a.id.hca, b.id.hca) : a.id.port < b.id.port;
    };
    std::ranges::sort(survey.eligible, by_name);
    std::ranges::sort(survey.excluded, by_name);
    return survey;
}

}  // namespace shmemtune
