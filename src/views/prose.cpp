#include "views/prose.h"

#include <map>
#include <set>

#include "advice/nics/ports.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {

std::string cited(const Citations& citations) {
    std::map<Basis, std::map<std::string, std::set<int>>> places;
    for (const EvidenceRef& evidence : citations) {
        if (!evidence) continue;
        auto& lines = places[evidence->basis][evidence->file];
        if (evidence->line > 0) lines.insert(static_cast<int>(evidence->line));
    }
    std::vector<std::string> groups;
    for (const auto& [basis, files] : places) {
        std::vector<std::string> parts;
        for (const auto& [file, lines] : files) {
            parts.push_back(
                lines.empty() ? file : file + ":" + number_ranges({lines.begin(), lines.end()}));
        }
        // A live probe has a file for each port.
        constexpr std::size_t most = 2;
        const std::string more =
            parts.size() > most ? formatted(" and {} more", parts.size() - 1) : "";
        if (!more.empty()) parts.resize(1);
        groups.push_back(formatted("{}: {}{}", name_of(basis), join(parts, ", "), more));
    }
    return groups.empty() ? "" : " (" + join(groups, "; ") + ")";
}

std::string explain(const MissingFact& missing) {
    return sentence(missing.problem) + " " + sentence(missing.remedy);
}

std::string summary_of(const Node& node) {
    const auto& version = node.software.nvshmem.version;
    const std::string gpus = !node.gpus.empty() ? count_of(node.gpus.size(), "GPU")
                             : node.no_gpu      ? "no GPU"
                                                : "GPUs unknown";
    const std::string ports = !node.nics.empty() ? count_of(ports_of(node).size(), "port")
                              : node.no_rdma     ? "no RDMA device"
                                                 : "ports unknown";
    return formatted("{}, {}, NVSHMEM {}", gpus, ports,
                     version.known() ? version->text() : "version unknown");
}

std::string scope_of(const Node& node, bool on_target) {
    const std::string host = node.hostname.empty() ? "" : " (" + node.hostname + ")";
    if (!node.probed_live) return formatted("The node{}: {}.", host, summary_of(node));
    return formatted("This machine{} was probed: {}.{}", host, summary_of(node),
                     on_target ? ""
                               : " The answer holds only if the job runs here, in this container; "
                                 "`--on-target` states that it does.");
}

std::string needs_of(const Finding& finding) {
    if (!finding.needs) return "";
    return finding.needs == Needs::reboot ? "needs root and a reboot"
           : finding.needs == Needs::root ? "needs root"
                                          : "needs no root or reboot";
}

std::string whole_fix(const Finding& finding) {
    std::string text = finding.fix;
    if (finding.needs > Needs::no_privilege) text += formatted(" It {}.", needs_of(finding));
    if (!finding.commands.empty())
        text += formatted(" Run `{}`.", join(finding.commands, "`, then `"));
    for (std::size_t i = 0; i < finding.suspects.size(); ++i) {
        const Suspect& suspect = finding.suspects[i];
        text += formatted(" ({}) {}", i + 1, sentence(suspect.cause));
        if (!suspect.check.empty()) text += formatted(" Check with `{}`.", suspect.check);
        text += formatted(" {}", suspect.fix);
    }
    return std::string(trim(text));
}

std::vector<std::string> list_findings(const Findings& findings) {
    std::vector<std::string> items;
    for (const Finding& finding : findings) {
        items.push_back(formatted("{} [{}]: {} {}{}", name_of(finding.severity), finding.id,
                                  finding.message, whole_fix(finding), cited(finding.evidence)));
    }
    return items;
}

void add_findings(Document& document, const Findings& findings) {
    if (findings.empty()) return;
    document.heading(2, "Findings");
    document.list(list_findings(findings));
}

Table without_empty_columns(Table table) {
    for (auto column = std::ssize(table.header); column-- > 0;) {
        if (!std::ranges::all_of(table.rows, [&](const auto& row) { return row[column].empty(); }))
            continue;
        table.header.erase(table.header.begin() + column);
        for (auto& row : table.rows) row.erase(row.begin() + column);
    }
    return table;
}

std::string number_or(std::optional<std::int64_t> number, const std::string& otherwise) {
    return number ? std::to_string(*number) : otherwise;
}

}  // namespace shmemtune
