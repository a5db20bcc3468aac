#include "cli/evidence_options.h"

#include <climits>

#include "cli/flag_values.h"
#include "evidence/intake/inputs.h"
#include "evidence/intake/intake.h"
#include "evidence/intake/stated.h"
#include "evidence/log/revealed.h"
#include "evidence/probe/probe.h"
#include "evidence/snapshot/snapshot.h"
#include "support/error.h"
#include "support/format.h"
#include "support/line_reader.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

constexpr auto what_is_read =
    "It reads the output of `nvidia-smi topo -m`, `ibv_devinfo` and the like, NCCL or hwloc XML, "
    "settings, what `shmemtune probe --save` writes, and a job's log, in which NVSHMEM prints "
    "only errors unless NVSHMEM_DEBUG=INFO is set.";

bool probes_this_machine(const Invocation& invocation) {
    return invocation.operands.empty() && !invocation.has("--root") &&
           !invocation.has("--launcher");
}

Captures run_probe(const Invocation& invocation, Console& console,
                   const std::optional<Profile>& profile) {
    ProbeRequest request{probes_this_machine(invocation) || invocation.has("--root"),
                         invocation.value("--root"), invocation.value("--prefix"),
                         count_flag(invocation, "--pid", INT_MAX)};
    // Beside a paste, a profile's prefix is a path on another machine.
    if (!request.prefix && request.hardware && profile) request.prefix = profile->prefix.get();
    if (const auto seconds = seconds_flag(invocation, "--timeout", 3600))
        request.command_limit = std::chrono::seconds(*seconds);
    return probe(request, console.environment, console.runner);
}

/// The named files that were not understood. Throws UserError if no input was.
std::vector<std::string> ignored_of(const std::vector<Input>& inputs,
                                    const std::vector<bool>& understood,
                                    const Invocation& invocation) {
    std::vector<std::string> ignored;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (!understood[i] && !inputs[i].found_in_folder) ignored.push_back(inputs[i].title());
    }
    if (inputs.empty() || includes(understood, true)) return ignored;
    throw UserError(formatted("{}: nothing there is evidence that shmemtune knows. {}",
                              list_of(ignored.empty() ? invocation.operands : ignored),
                              what_is_read));
}

std::vector<std::string_view> plugin_choices() {
    return {"ibrc", "ibdevx", "ibgda", "gpunetio", "ucx", "libfabric", "none"};
}

StatedSoftware stated_software(const Invocation& invocation,
                               const std::optional<Profile>& profile) {
    StatedSoftware stated{stated_version(invocation)};
    if (profile && !stated.version.known()) stated.version = profile->nvshmem_version;
    const std::vector<std::string_view> known = plugin_choices();
    std::vector<std::string> plugins;
    for (const std::string& name : list_flag(invocation, "--plugins"))
        plugins.emplace_back(known[choice_index("--plugins", name, known)]);
    if (plugins.empty()) return stated;
    const EvidenceRef evidence = stated_by("--plugins", join(plugins, ","));
    std::erase(plugins, "none");
    stated.plugins = {plugins, evidence};
    return stated;
}

void keep_only(std::vector<Node>& nodes, const std::string& host) {
    std::vector<std::string> hosts;
    for (const Node& node : nodes) hosts.push_back(node.hostname);
    std::erase_if(nodes, [&](const Node& node) { return node.hostname != host; });
    if (!nodes.empty()) return;
    throw UserError(formatted("--node {}: the evidence names {}", host,
                              hosts.front().empty() ? "no host" : list_of(hosts)));
}

std::vector<Node> finish(Intake intake, const Invocation& invocation, const StatedSoftware& stated,
                         const std::vector<std::string>& ignored, Job* job = nullptr) {
    const auto log = intake.log();
    std::vector<Node> nodes = std::move(intake).nodes();
    if (log && job) learn_from_log(*job, log);
    if (const auto host = invocation.value("--node")) keep_only(nodes, *host);
    for (Node& node : nodes) {
        node.probed_live = probes_this_machine(invocation);
        if (log) learn_from_log(node, *log);
        apply_stated(node, stated);
        for (const std::string& name : ignored) {
            node.findings.push_back(
                {"input-not-recognised",
                 Severity::warning,
                 formatted("Nothing in {} is evidence that shmemtune knows, so it played no part.",
                           name),
                 what_is_read,
                 {cite({name})}});
        }
    }
    return nodes;
}

}  // namespace

OptionGroup evidence_options() {
    return {
        "Evidence",
        {{"--nvshmem-version", "X.Y.Z", "The NVSHMEM that the job loads"},
         {"--prefix", "DIR", "Read the version and plugins from this installation"},
         with_choices({"--plugins", "LIST", "All its transport plugins", true}, plugin_choices()),
         {"--pid", "PID", "Read the settings and NVSHMEM of your running worker"},
         {"--root", "DIR", "Read a copy of a machine's sysfs and procfs"},
         {"--node", "HOST", "Keep only this node of several"},
         {"--on-target", "", "The job runs on this machine, in this container"},
         {"--timeout", "SECONDS", "The limit of each command of a probe; 20 by default"}}};
}

std::vector<Node> read_nodes(const Invocation& invocation, Console& console,
                             const std::optional<Profile>& profile, Job* job) {
    const StatedSoftware stated = stated_software(invocation, profile);
    Intake intake;
    const std::vector<Input> inputs = list_inputs(invocation.operands);
    const auto ignored = ignored_of(inputs, intake.read(inputs, console.in), invocation);
    for (const Capture& capture : run_probe(invocation, console, profile)) intake.read(capture);
    return finish(std::move(intake), invocation, stated, ignored, job);
}

Captures gather_captures(const Invocation& invocation, Console& console) {
    Captures captures;
    const std::vector<Input> inputs = list_inputs(invocation.operands);
    std::vector<bool> understood;
    for (const Input& input : inputs) {
        with_input(input, console.in, [&](std::istream& stream, const std::string& name) {
            const Capture whole{name, read_text(stream, name)};
            auto inside = parse_snapshot(whole.text, name);
            understood.push_back(inside || Intake().read(whole));
            if (inside) std::ranges::move(*inside, std::back_inserter(captures));
            // A named file is kept even so: a later release may understand it.
            if (!inside && (understood.back() || !input.found_in_folder)) captures.push_back(whole);
        });
    }
    ignored_of(inputs, understood, invocation);
    std::ranges::move(run_probe(invocation, console, std::nullopt), std::back_inserter(captures));
    return captures;
}

std::vector<Node> nodes_of(const Captures& captures, const Invocation& invocation) {
    Intake intake;
    std::vector<std::string> ignored;
    const std::vector<bool> understood = intake.read(captures);
    for (std::size_t i = 0; i < captures.size(); ++i) {
        if (!understood[i] && includes(invocation.operands, captures[i].source))
            ignored.push_back(captures[i].source);
    }
    return finish(std::move(intake), invocation, stated_software(invocation, std::nullopt),
                  ignored);
}

}  // namespace shmemtune
