#include "views/probe_view.h"

#include "advice/nics/ports.h"
#include "support/format.h"
#include "support/phrases.h"
#include "views/exports.h"
#include "views/fleet_view.h"
#include "views/node_figure.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

using Items = std::vector<std::string>;

/// Of more nodes than this, only the largest group is shown in detail.
constexpr std::size_t most_detailed_nodes = 4;

template <typename T>
std::optional<std::string> text_of(const Fact<T>& fact) {
    if (!fact.known()) return std::nullopt;
    if constexpr (std::is_same_v<T, bool>) {
        return *fact ? "yes" : "no";
    } else if constexpr (std::is_same_v<T, Version>) {
        return fact->text();
    } else if constexpr (NamedEnum<T>) {
        return std::string(name_of(*fact));
    } else {
        return formatted("{}", *fact);
    }
}

template <typename T>
SoftwareFact fact_row(const char* key, const char* title, const Fact<T>& fact) {
    return {key, title, text_of(fact), fact.evidence()};
}

template <typename Map>
std::string keys_of(const Map& map) {
    Items keys;
    for (const auto& [key, value] : map) keys.push_back(key);
    return keys.empty() ? "none" : join(keys, ", ");
}

void add_nvshmem(Document& document, int level, const Installation& nvshmem) {
    Items items{"Version: " + text_of(nvshmem.version).value_or("unknown") +
                cited({nvshmem.version.evidence()})};
    if (nvshmem.prefix.known()) {
        items.push_back("Prefix: " + *nvshmem.prefix +
                        (nvshmem.found_by.empty() ? "" : ", found by " + nvshmem.found_by));
    }
    if (nvshmem.plugin_inventory) {
        items.push_back("Plugins: " + keys_of(nvshmem.plugins) + cited({nvshmem.plugin_inventory}));
    } else {
        items.push_back(nvshmem.plugins.empty() ? "Plugins: unknown"
                                                : "Plugins: at least " + keys_of(nvshmem.plugins));
    }
    document.heading(level, "NVSHMEM");
    document.list(std::move(items));
}

std::string nvlink_peers(const Gpu& gpu) {
    std::vector<int> peers;
    for (const auto& [index, link] : gpu.peers) {
        if (link.nvlink.is(true)) peers.push_back(index);
    }
    return number_ranges(peers);
}

void add_gpus(Document& document, int level, const Node& node) {
    Table table{{"GPU", "Name", "Bus id", "Compute", "NVLink to"}};
    Citations evidence{node.no_gpu};
    for (const Gpu& gpu : node.gpus) {
        table.rows.push_back({std::to_string(gpu.index), gpu.name.value_or(""),
                              gpu.bus_id.value_or(""), gpu.compute_capability.value_or(""),
                              nvlink_peers(gpu)});
        evidence.push_back(gpu.seen);
    }
    document.heading(level, "GPUs");
    document.paragraph((!node.gpus.empty() ? count_of(node.gpus.size(), "GPU")
                        : node.no_gpu ? "None is visible, so this is not taken for a compute node"
                                      : "The evidence shows none") +
                       cited(evidence) + ".");
    document.table(without_empty_columns(std::move(table)));
    if (!node.hidden_gpus.empty())
        document.paragraph(formatted("The PCI bus has {} more, which CUDA does not see.",
                                     node.hidden_gpus.size()));
}

/// "PIX to 0-1".
std::string nearest_gpus(const Node& node, const std::string& nic) {
    std::map<Distance, std::vector<int>> by_distance;
    for (const Gpu& gpu : node.gpus) {
        if (const auto distance = gpu.distance_to(nic); distance.known())
            by_distance[*distance].push_back(gpu.index);
    }
    if (by_distance.empty()) return "";
    return formatted("{} to {}", name_of(by_distance.begin()->first),
                     number_ranges(by_distance.begin()->second));
}

void add_ports(Document& document, int level, const Node& node) {
    Table table{
        {"Port", "State", "Link layer", "Gb/s", "Kind", "Bus id", "Interface", "Nearest GPUs"}};
    Citations evidence{node.no_rdma};
    for (const NodePort& at : ports_of(node)) {
        table.rows.push_back({at.nic->ports.empty() ? at.id.hca : at.id.text(),
                              text_of(at.port->state).value_or("unknown"),
                              text_of(at.port->link_layer).value_or("unknown"),
                              text_of(at.port->rate_gbps).value_or(""),
                              text_of(at.nic->family).value_or(""), at.nic->bus_id.value_or(""),
                              at.port->netdev, nearest_gpus(node, at.id.hca)});
        evidence.push_back(at.port->state.evidence() ? at.port->state.evidence() : at.nic->seen);
    }
    document.heading(level, "Ports");
    document.paragraph((!node.nics.empty() ? count_of(table.rows.size(), "port")
                        : node.no_rdma     ? "There is no RDMA device"
                                           : "The evidence shows none") +
                       cited(evidence) + ".");
    document.table(without_empty_columns(std::move(table)));
}

void add_software(Document& document, int level, const Software& software) {
    Items known;
    Items unknown;
    for (const SoftwareFact& fact : software_facts(software)) {
        if (fact.value)
            known.push_back(formatted("{}: {}{}", fact.title, *fact.value, cited({fact.evidence})));
        if (!fact.value) unknown.emplace_back(fact.title);
    }
    if (!unknown.empty()) known.push_back("Unknown: " + join(unknown, ", "));
    document.heading(level, "Drivers and libraries");
    document.list(std::move(known));
}

void add_settings(Document& document, int level, const Settings& settings) {
    Items lines;
    const auto add = [&](const SettingMap& values) {
        for (const auto& [name, setting] : values) {
            lines.push_back(assignment_line(name, setting.value) +
                            (setting.uncertain ? "  # the value in force is not certain" : ""));
        }
    };
    add(settings.environment);
    if (lines.empty() && settings.files.empty()) return;
    document.heading(level, "Settings");
    document.code("sh", std::exchange(lines, {}));
    for (const ConfigFile& file : settings.files) {
        add(file.values);
        document.paragraph(formatted("From {}, which wins over the environment:", file.path));
        document.code("sh", std::exchange(lines, {}));
    }
}

void add_node(Document& document, int level, const Node& node) {
    add_node_figure(document, node);
    add_gpus(document, level, node);
    add_ports(document, level, node);
    add_nvshmem(document, level, node.software.nvshmem);
    add_software(document, level, node.software);
    add_settings(document, level, node.settings);
}

}  // namespace

std::vector<SoftwareFact> software_facts(const Software& software) {
    const Libfabric& libfabric = software.libfabric;
    const bool knows_providers = libfabric.provider_inventory || !libfabric.providers.empty();
    return {
        fact_row("gpu_driver", "GPU driver", software.gpu_driver),
        fact_row("open_gpu_driver", "open kernel driver", software.open_gpu_driver),
        fact_row("peer_mapping_override", "PeerMappingOverride", software.peer_mapping_override),
        fact_row("peermem", "peer memory module", software.peermem),
        fact_row("gdrdrv", "GDRCopy driver", software.gdrdrv),
        fact_row("imex_channel", "IMEX channel", software.imex_channel),
        fact_row("ofed", "OFED", software.ofed),
        fact_row("libfabric", "libfabric", libfabric.version),
        {"libfabric_providers", "libfabric providers",
         knows_providers ? std::optional(keys_of(libfabric.providers)) : std::nullopt,
         libfabric.providers.empty() ? libfabric.provider_inventory
                                     : libfabric.providers.begin()->second},
        fact_row("ucx", "UCX", software.ucx.version)};
}

Document probe_document(const Fleet& fleet, const Findings& findings, bool on_target) {
    Document document;
    document.set_title(fleet.has_several() ? "The nodes" : "The node");
    add_scope(document, fleet, on_target);
    if (!fleet.has_several()) {
        document.paragraph(formatted("Read: {}.", join(fleet.example().formats, ", ")));
        add_findings(document, findings);
        add_node(document, 2, fleet.example());
        return document;
    }
    add_findings(document, findings);
    for (const NodeGroup& group : fleet.groups) {
        const std::size_t others = group.nodes.size() - 1;
        document.heading(2, others == 0 ? group.example->hostname
                                        : formatted("{}, and {} like it", group.example->hostname,
                                                    count_of(others, "node")));
        add_node(document, 3, *group.example);
        if (fleet.nodes.size() > most_detailed_nodes) break;
    }
    return document;
}

}  // namespace shmemtune
