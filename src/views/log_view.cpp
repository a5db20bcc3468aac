#include "views/log_view.h"

#include <tuple>

#include "nvshmem/faults/fault.h"
#include "support/format.h"
#include "support/phrases.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

constexpr std::size_t most_process_rows = 16;

std::vector<std::string> transports_in_use(const StartupLog& log) {
    std::vector<std::string> names;
    for (const auto& [transport, line] : log.transports) names.emplace_back(name_of(transport));
    return names;
}

/// A line that shows the remote transport to be lost, where none other started.
EvidenceRef loss_of_all(const StartupLog& log) {
    for (const auto* fault : {"remote-transport-lost", "no-rdma-device", "no-active-port"}) {
        const Symptom* symptom = find_symptom(log, fault);
        if (symptom && log.transports.empty()) return symptom->lines.front();
    }
    return nullptr;
}

std::string routes_of(const Reachability& reach) {
    std::vector<std::string> parts;
    for (const auto& [count, route] : {std::pair(reach.mapped, "mapped directly"),
                                       std::pair(reach.gpu_initiated, "GPU-initiated"),
                                       std::pair(reach.proxied, "through the proxy"),
                                       std::pair(reach.unreachable, "unreachable")}) {
        if (count > 0) parts.push_back(formatted("{} {}", count, route));
    }
    return join(parts, ", ");
}

Table facts_of(const StartupLog& log) {
    Table table{{"What", "Was", "Line"}};
    const auto add = [&](const char* what, const std::string& was, const EvidenceRef& line) {
        if (!was.empty()) table.rows.push_back({what, was, line ? line->place() : ""});
    };
    for (const auto& [version, line] : log.versions) add("NVSHMEM", version.text(), line);
    if (log.versions.empty() && log.oldest_possible.known()) {
        add("NVSHMEM", formatted("{} or later, by its wording", log.oldest_possible->text()),
            log.oldest_possible.evidence());
    }
    if (log.deepep) add("Application", "DeepEP", log.deepep);
    if (log.pes.known())
        add("PEs", formatted("{}, with {} on a node", *log.pes, *log.local_pes),
            log.pes.evidence());
    add("Transport asked for", log.requested_transport.value_or(""),
        log.requested_transport.evidence());
    for (const auto& [transport, line] : log.transports)
        add("Transport in use", std::string(name_of(transport)), line);
    if (const EvidenceRef line = loss_of_all(log)) add("Transport in use", "no remote one", line);
    if (const Symptom* off = find_symptom(log, "ibgda-not-asked-for"))
        add("IBGDA", "not asked for", off->lines.front());
    if (const Symptom* lost = find_symptom(log, "ibgda-lost"))
        add("IBGDA", "asked for, and lost", lost->lines.front());
    add("NIC handler", log.ibgda_handler.value_or(""), log.ibgda_handler.evidence());
    add("libfabric provider", log.libfabric_provider.value_or(""),
        log.libfabric_provider.evidence());
    if (log.all_peers_mapped.known()) {
        add("Peers", *log.all_peers_mapped ? "all mapped directly" : "not all mapped directly",
            log.all_peers_mapped.evidence());
    }
    add("Routes from PE to PE", routes_of(log.reach), nullptr);
    return table;
}

/// With the PEs that only a plugin's line names, in the order of hosts and PEs.
std::vector<LoggedProcess> processes_of(const StartupLog& log) {
    std::vector<LoggedProcess> processes = log.processes;
    auto unclaimed = log.nics_of_pe;
    for (const LoggedProcess& process : processes) unclaimed.erase(process.pe.value_or(-1));
    for (auto& [pe, nics] : unclaimed) processes.push_back({.pe = pe, .nics = std::move(nics)});
    std::ranges::sort(processes, {}, [](const LoggedProcess& process) {
        return std::tie(process.pe, process.host, process.gpu, process.pid);
    });
    return processes;
}

}  // namespace

void add_log_account(Document& document, int level, const StartupLog& log) {
    Table facts = facts_of(log);
    const std::vector<LoggedProcess> processes = processes_of(log);
    if (facts.rows.empty() && processes.empty()) return;
    document.heading(level, "What the log shows");
    if (!facts.rows.empty()) document.table(std::move(facts));
    Table table{{"PE", "Host", "Process", "CUDA device", "NIC"}};
    for (const LoggedProcess& process : processes) {
        if (table.rows.size() == most_process_rows) break;
        const std::string slots = number_ranges({process.slots.begin(), process.slots.end()});
        table.rows.push_back(
            {number_or(process.pe), process.host,
             process.pid ? number_or(process.pid) : process.tag, number_or(process.gpu),
             process.nics.empty() && !slots.empty() ? "slot " + slots : join(process.nics, ", ")});
    }
    if (!table.rows.empty()) document.table(without_empty_columns(std::move(table)));
    if (processes.size() > most_process_rows)
        document.paragraph(formatted("`--format json` lists all {} processes.", processes.size()));
}

Json log_json(const StartupLog& log) {
    const bool knows_transports = !log.transports.empty() || loss_of_all(log);
    Json json{{"version", json_of(log.version)},
              {"deepep", log.deepep != nullptr},
              {"pes", json_of(log.pes)},
              {"local_pes", json_of(log.local_pes)},
              {"requested_transport", json_of(log.requested_transport)},
              {"transports", knows_transports ? Json(transports_in_use(log)) : Json()},
              {"ibgda_handler", json_of(log.ibgda_handler)},
              {"all_peers_mapped", json_of(log.all_peers_mapped)},
              {"routes",
               {{"mapped", log.reach.mapped},
                {"gpu_initiated", log.reach.gpu_initiated},
                {"proxied", log.reach.proxied},
                {"unreachable", log.reach.unreachable}}},
              {"processes", Json::array()}};
    for (const LoggedProcess& process : processes_of(log)) {
        json["processes"].push_back({{"pe", json_of(process.pe)},
                                     {"host", process.host.empty() ? Json() : Json(process.host)},
                                     {"pid", json_of(process.pid)},
                                     {"cuda_device", json_of(process.gpu)},
                                     {"slots", process.slots},
                                     {"nics", process.nics}});
    }
    return json;
}

}  // namespace shmemtune
