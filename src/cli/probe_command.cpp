#include <ostream>

#include "advice/advice.h"
#include "cli/evidence_options.h"
#include "cli/output.h"
#include "evidence/snapshot/privacy.h"
#include "evidence/snapshot/snapshot.h"
#include "support/output_file.h"
#include "views/probe_json.h"
#include "views/probe_view.h"

namespace shmemtune {
namespace {

void save(const Captures& captures, const std::string& path, const Invocation& invocation,
          Console& console) {
    if (invocation.has("--nvshmem-version") || invocation.has("--plugins")) {
        console.err << "shmemtune: a snapshot holds only evidence, so give --nvshmem-version and "
                       "--plugins again with it\n";
    }
    if (path == "-") {
        console.out << write_snapshot(captures);
        return;
    }
    write_file(path, write_snapshot(captures));
    console.err << "shmemtune: saved " << printable(path)
                << (invocation.has("--redact")
                        ? "; read it before you post it\n"
                        : "; add --redact to make one for posting in public\n");
}

std::vector<Node> read_and_keep(const Invocation& invocation, Console& console) {
    Captures captures = gather_captures(invocation, console);
    // In this order, because USER and HOSTNAME tell which names to hide.
    if (invocation.has("--redact")) redact(captures, value_of(console.environment, "USER"));
    drop_unlisted_variables(captures);
    std::vector<Node> nodes = nodes_of(captures, invocation);
    if (const auto path = invocation.value("--save")) save(captures, *path, invocation, console);
    return nodes;
}

ExitStatus show_nodes(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    const bool keeps_texts = invocation.has("--save") || invocation.has("--redact");
    const std::vector<Node> nodes = keeps_texts ? read_and_keep(invocation, console)
                                                : read_nodes(invocation, console, std::nullopt);
    const Findings findings = evidence_findings(nodes);
    if (invocation.value("--save") != "-" || invocation.has("--output")) {
        output.print([&] { return probe_document(nodes, findings, invocation.has("--on-target")); },
                     [&] { return probe_json(nodes, findings); });
    }
    return status_of(findings, false);
}

}  // namespace

Command probe_command() {
    const OptionGroup snapshot{
        "Snapshot",
        {{"--save", "FILE", "Keep the raw texts, for any command to read; - prints them"},
         {"--redact", "", "Hide host names, users, addresses and GUIDs"}}};
    return {"probe",
            "Show what is known of the nodes, or save it",
            "With no EVIDENCE, this machine is probed. That only reads, and needs no privilege.",
            {snapshot, evidence_options(), output_options()},
            show_nodes};
}

}  // namespace shmemtune
