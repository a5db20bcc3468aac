#include <cerrno>
#include <cstring>
#include <ostream>

#include "advice/nics/rank_plan.h"
#include "cli/evidence_options.h"
#include "cli/flag_values.h"
#include "cli/job_options.h"
#include "cli/own_settings.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

Node own_node(std::vector<Node> nodes) {
    if (nodes.size() == 1) return std::move(nodes.front());
    const std::string host(trim(FileTree().read("/proc/sys/kernel/hostname").value_or("")));
    const auto found = std::ranges::find(nodes, host, &Node::hostname);
    if (found == nodes.end()) {
        throw UserError(
            formatted("the evidence has {} nodes, and this one, {}, is not among them; add --node",
                      nodes.size(), host));
    }
    return std::move(*found);
}

RankPlan plan_for(const Invocation& invocation, Console& console) {
    const LocalRank rank = local_rank(console.environment);
    const Settings settings = own_settings(console.environment);
    if (const auto text = invocation.value("--nics")) {
        if (!invocation.operands.empty())
            throw UserError("--nics states the whole plan, so it takes no evidence");
        Node node{.settings = settings};
        node.software.nvshmem.version = stated_version(invocation);
        return plan_from_mapping(parse_plan(*text), rank, node);
    }
    const auto profile = read_profile(invocation, console);
    const Job job = read_job(invocation, profile);
    Node node = own_node(read_nodes(invocation, console, profile));
    node.settings = settings;
    return plan_from_node(std::move(node), job, rank, console.environment);
}

ExitStatus run_exec(const Invocation& invocation, Console& console) {
    if (invocation.program.empty())
        throw UserError(
            "exec needs a program after `--`, as in `shmemtune exec -- python train.py`");
    const RankPlan plan = plan_for(invocation, console);
    // One write, so that the ranks' lines do not interleave.
    const auto say = [&](const std::string& line) {
        console.err << "shmemtune: " + printable(line) + "\n" << std::flush;
    };
    for (const MissingFact& missing : plan.missing)
        say("the program is not started. " + explain(missing));
    if (!plan.missing.empty()) return ExitStatus::withheld;

    Variables environment = console.environment;
    for (const std::string& name : plan.settings.unwanted) environment.erase(name);
    for (const auto& [name, value] : plan.settings.wanted) environment[name] = value;
    if (!invocation.has("--quiet")) say(plan.summary);
    const int error = console.runner.become(invocation.program, environment);
    if (error != 0)
        throw UserError(formatted("{} cannot be started: {}", invocation.program.front(),
                                  std::strerror(error)));
    return ExitStatus::answered;
}

}  // namespace

Command exec_command() {
    const OptionGroup plan{
        "The plan",
        {{"--nics", "LIST", "The ports of each local rank, as `shmemtune nics` prints them"},
         {"--quiet", "", "Do not print what this rank was given"}}};
    return {"exec",
            "Under a launcher, give this rank its own NICs, then become the program",
            "Put the program last, after --:\n  srun shmemtune exec -- python train.py\n"
            "Without --nics, each rank plans from the EVIDENCE, or else probes its node.",
            {plan, job_options(), nic_options(), evidence_options()},
            run_exec,
            "-- PROGRAM..."};
}

}  // namespace shmemtune
