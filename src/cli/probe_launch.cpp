#include "cli/probe_launch.h"

#include <filesystem>
#include <ostream>

#include "cli/evidence_options.h"
#include "cli/flag_values.h"
#include "cli/progress_line.h"
#include "evidence/intake/intake.h"
#include "evidence/probe/privacy.h"
#include "evidence/probe/probe.h"
#include "evidence/snapshot/snapshot.h"
#include "measure/survey/node_report.h"
#include "support/error.h"
#include "support/format.h"
#include "support/host_ranges.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

std::vector<std::string> stated_hosts(const Invocation& invocation) {
    if (!invocation.has("--hosts")) return {};
    const std::string list = join(invocation.values.at("--hosts"), ",");
    if (auto hosts = expand_hosts(list, max_nodes)) return std::move(*hosts);
    throw UserError(formatted("--hosts takes up to {} names, such as a,b or 'n[01-04]', not '{}'",
                              max_nodes, list));
}

ExitStatus run_node_report(const Invocation& invocation, Console& console) {
    Captures captures = gather_captures(invocation, console);
    drop_unlisted_variables(captures);
    for (const std::string& record :
         snapshot_records(invocation.value("--as").value_or(""), write_snapshot(captures)))
        console.out << record << std::flush;
    return ExitStatus::answered;
}

}  // namespace

OptionGroup survey_options() {
    return {"Every node",
            {with_choices({"--launcher", "NAME",
                           "Probe each node that you hold: srun, mpirun, hydra, or a command"},
                          {"srun", "mpirun", "hydra"}),
             {"--hosts", "LIST", "The nodes, if not all of the allocation", true}}};
}

Survey run_survey(const Invocation& invocation, Console& console) {
    if (!invocation.operands.empty() || invocation.has("--pid"))
        throw UserError("--launcher probes the nodes themselves, so it takes no EVIDENCE or --pid");
    SurveyRequest request{invocation.value("--launcher").value_or(""),
                          stated_hosts(invocation),
                          {console.self, "node-report"},
                          ProbeRequest().command_limit};
    if (const auto seconds = seconds_flag(invocation, "--timeout", 3600)) {
        request.command_limit = std::chrono::seconds(*seconds);
        request.reporter.push_back(formatted("--timeout={}", *seconds));
    }
    // A launcher may start its tasks in another folder.
    for (const char* flag : {"--prefix", "--root"}) {
        if (const auto path = invocation.value(flag))
            request.reporter.push_back(
                formatted("{}={}", flag, std::filesystem::absolute(*path).string()));
    }
    ProgressLine progress(console);
    return survey_nodes(request, console.environment, console.runner, [&](std::size_t nodes) {
        progress.show("shmemtune: probing " + count_of(nodes, "node"));
    });
}

Command node_report_command() {
    return {
        .name = "node-report",
        .summary = "Under a launcher, send this node's snapshot. `probe` starts it",
        .groups = {{"Report", {{"--as", "SENDER", "The name on each record"}}}, evidence_options()},
        .run = run_node_report,
        .is_hidden = true};
}

}  // namespace shmemtune
