#include "advice/space/settled_facts.h"

#include "advice/nics/ports.h"
#include "model/startup_log.h"
#include "nvshmem/settings/catalogue.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

constexpr auto name_the_release = "Name the one that it loads with `--prefix DIR`.";

/// mpirun can get its hosts in ways that the command does not show, so its word for one node holds
/// only while the PEs fit there. On a node with one GPU or no NIC, they are meant to share.
void doubt_single_node(SpaceRequest& request, Findings& findings) {
    LaunchShape& shape = request.shape;
    const Node& node = request.nodes.front();
    const auto stated = request.job.local_pes;
    const int gpus = static_cast<int>(node.gpus.size());
    if (!shape.is_one_node_assumed || shape.pes <= stated.value_or(gpus)) return;
    if (!stated && (gpus < 2 || node.nics.empty())) return;
    if (!stated && request.is_automatic) {
        findings.push_back(
            {"job-size-unknown", Severity::note,
             formatted(
                 "{} PEs are more than the node's {} GPUs, so the job is taken to span nodes.",
                 *shape.pes, gpus),
             formatted("If they share one node's GPUs, add `--local-pes {}`.", *shape.pes)});
    }
    shape = {.pes = shape.pes};
}

void settle_job_size(SpaceRequest& request, Findings& findings) {
    doubt_single_node(request, findings);
    Job& job = request.job;
    LaunchShape& shape = request.shape;
    const auto overrule = [&](const char* what, int stated, int launched) {
        findings.push_back({"stated-size-differs", Severity::warning,
                            formatted("The space is for {} {}, as a flag or the log says, but the "
                                      "command starts {}.",
                                      stated, what, launched),
                            "Leave out whichever is wrong."});
        shape = {.may_run_elsewhere = shape.may_run_elsewhere};
    };
    if (job.pes && shape.pes && job.pes != shape.pes) return overrule("PEs", *job.pes, *shape.pes);
    if (job.local_pes && shape.pes && job.local_pes > shape.pes)
        return overrule("PEs on a node", *job.local_pes, *shape.pes);
    if (!job.pes) job.pes = shape.pes;
    if (job.local_pes && shape.local_pes && job.local_pes != shape.local_pes)
        return overrule("PEs on a node", *job.local_pes, *shape.local_pes);
    if (!job.pes && shape.nodes == 1) job.pes = job.local_pes;
    const auto local = shape.nodes == 1 ? job.pes : shape.local_pes;
    if (!job.local_pes && local <= static_cast<int>(max_gpus)) job.local_pes = local;
}

bool is_stated_by_flag(const EvidenceRef& evidence) {
    return evidence && evidence->file.starts_with("--");
}

void take_linked_release(Node& node, const Installation& linked, Findings& findings) {
    Installation& nvshmem = node.software.nvshmem;
    const Installation before = nvshmem;
    const bool has_prefix = before.found_by == "--prefix";
    const bool has_version = is_stated_by_flag(before.version.evidence());
    if (!has_prefix) {
        nvshmem = linked;
        // They compare the flags with a copy that the program does not load.
        std::erase_if(node.findings, [](const Finding& finding) {
            return is_one_of(finding.id, {"stated-version-differs", "stated-plugins-differ"});
        });
    }
    if (has_version) nvshmem.version = before.version;
    if (is_stated_by_flag(before.plugin_inventory)) {
        nvshmem.plugins = before.plugins;
        nvshmem.plugin_inventory = before.plugin_inventory;
    }
    const bool was_guessed = node.probed_live && !has_prefix && !has_version;
    if (was_guessed || !before.version.known() || !linked.version.known() ||
        (before.version->at_least(*linked.version) && linked.version->at_least(*before.version)))
        return;
    findings.push_back({"linked-release-differs",
                        Severity::warning,
                        formatted("Here {} links NVSHMEM {}, but {} {}. The space is for {}.",
                                  linked.found_by, linked.version->text(),
                                  has_prefix || has_version ? "you state" : "the evidence shows",
                                  before.version->text(), nvshmem.version->text()),
                        "If the job loads the other, name that with `--prefix DIR`.",
                        {linked.version.evidence(), before.version.evidence()}});
}

/// A probe takes the first NVSHMEM in the usual places, which is often the one that PyTorch brings.
void doubt_probed_release(Node& node, const SpaceRequest& request, Findings& findings) {
    Installation& nvshmem = node.software.nvshmem;
    if (nvshmem.found_by.empty() || nvshmem.found_by == "--prefix" ||
        nvshmem.found_by.starts_with("process") || !nvshmem.version.known() ||
        is_stated_by_flag(nvshmem.version.evidence()) ||
        (request.job.log && request.job.log->version.known()))
        return;
    const std::string prefix = nvshmem.prefix.value_or("");
    const std::string copy = formatted("NVSHMEM {} in {}", nvshmem.version->text(), prefix);
    const bool is_named =
        nvshmem.found_by.starts_with("NVSHMEM_") || nvshmem.found_by == "LD_LIBRARY_PATH";
    if (!contains(prefix, "-packages/") || is_named || request.linkage.runs_python) {
        findings.push_back(
            {"release-assumed", Severity::note,
             formatted("Nothing shows which NVSHMEM the program loads, so {} is assumed.", copy),
             name_the_release});
        return;
    }
    findings.push_back({"release-not-the-programs", Severity::warning,
                        formatted("{} is a Python package, and nothing shows that the program "
                                  "loads it, so the release counts as unknown.",
                                  copy),
                        name_the_release});
    Installation unknown;
    if (is_stated_by_flag(nvshmem.plugin_inventory))
        unknown = {.plugins = nvshmem.plugins, .plugin_inventory = nvshmem.plugin_inventory};
    nvshmem = std::move(unknown);
}

void take_stated_architecture(Node& node, int architecture, Findings& findings) {
    const std::string stated = formatted("{}.{}", architecture / 10, architecture % 10);
    const EvidenceRef flag = stated_by("--arch", formatted("sm_{}", architecture));
    for (Gpu& gpu : node.gpus) {
        if (const auto seen = gpu.compute_capability.get(); seen && seen != stated) {
            findings.push_back({"stated-architecture-differs",
                                Severity::warning,
                                formatted("The space is for sm_{}, as you state, but the evidence "
                                          "shows compute capability {}.",
                                          architecture, *seen),
                                "Leave `--arch` out, unless the job runs on other GPUs.",
                                {flag, gpu.compute_capability.evidence()}});
        }
        gpu.compute_capability = {stated, flag};
    }
}

void check_stated_fabric(const Node& node, const Fact<Fabric>& fabric, Findings& findings) {
    // A listing of ports leaves out Slingshot's.
    if (!fabric.known() || fabric.is(Fabric::slingshot) || !has_port_listing(node)) return;
    const auto may_carry_it = [&](const NodePort& at) {
        if (fabric.is(Fabric::efa))
            return at.nic->family.value_or(NicFamily::efa) == NicFamily::efa;
        const LinkLayer layer =
            fabric.is(Fabric::roce) ? LinkLayer::ethernet : LinkLayer::infiniband;
        return !at.nic->is_libfabric_only() && at.port->link_layer.value_or(layer) == layer;
    };
    if (std::ranges::any_of(ports_of(node), may_carry_it)) return;
    findings.push_back(
        {"stated-fabric-differs",
         Severity::warning,
         formatted("The space is for the fabric {}, but no port in the evidence is of that kind.",
                   name_of(*fabric)),
         "Check `--fabric` against `ibstat`.",
         {fabric.evidence(), node.nics.empty() ? nullptr : node.nics.front().seen}});
}

void check_settings_in_evidence(const Node& node, const SpaceRequest& request, Findings& findings) {
    std::vector<std::string> names;
    Citations evidence;
    for (const auto& [name, setting] : node.settings.environment) {
        if (!find_setting(name) || request.program.overwrites().contains(name) ||
            setting.value == value_of(request.environment, name))
            continue;
        names.push_back(name);
        if (evidence.empty()) evidence.push_back(setting.evidence);
    }
    if (names.empty() || node.probed_live) return;
    findings.push_back({"evidence-settings-unused", Severity::warning,
                        formatted("The evidence sets {} otherwise than this environment, which "
                                  "alone gives the baseline.",
                                  list_of(names)),
                        "Export what the job needs before you run `tune`.", std::move(evidence)});
}

}  // namespace

Findings settle_facts(SpaceRequest& request) {
    Findings all;
    settle_job_size(request, all);
    for (Node& node : request.nodes) {
        if (request.linkage.nvshmem) {
            take_linked_release(node, *request.linkage.nvshmem, all);
        } else if (request.searches_nvshmem()) {
            doubt_probed_release(node, request, all);
        }
        if (request.architecture) take_stated_architecture(node, *request.architecture, all);
        check_stated_fabric(node, request.job.fabric, all);
        check_settings_in_evidence(node, request, all);
    }
    Findings findings;
    for (Finding& finding : all) {
        if (std::ranges::count(findings, finding.id, &Finding::id) == 0)
            findings.push_back(std::move(finding));
    }
    return findings;
}

}  // namespace shmemtune::tune
