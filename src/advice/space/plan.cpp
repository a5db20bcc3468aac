#include "advice/advice.h"
#include "advice/doctor/settings/setting_checks.h"
#include "advice/nics/binding.h"
#include "advice/space/draft.h"
#include "advice/space/settled_facts.h"
#include "model/startup_log.h"
#include "nvshmem/deepep.h"
#include "nvshmem/settings/spelling.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

/// As the baseline's program is given them.
Settings settings_of_user(const SpaceRequest& request) {
    Settings settings{.files = request.config_files};
    const auto is_relevant = [](std::string_view name) {
        return name.starts_with(setting_prefix) || name.starts_with("FI_") ||
               name == "CUDA_VISIBLE_DEVICES" || behind_wrong_prefix(name);
    };
    for (const auto& [name, value] : request.environment) {
        if (is_relevant(name))
            settings.environment[name] = {value, cite({"env", 0, formatted("{}={}", name, value)})};
    }
    for (const auto& [name, overwrite] : request.program.overwrites()) {
        settings.environment.erase(name);
        if (is_relevant(name) && overwrite.value && !overwrite.is_computed)
            settings.environment[name] = {*overwrite.value, overwrite.evidence};
    }
    return settings;
}

/// As its NVSHMEM meets them.
Settings settings_of_launches(const SpaceRequest& request) {
    Settings settings = settings_of_user(request);
    if (request.job.is_deepep()) {
        settings.environment[variable::enable_ibgda] = {"1"};
        settings.environment[variable::ibgda_rc_count] = {
            std::to_string(deepep::default_qps_per_rank)};
    }
    return settings;
}

bool pes_share_a_gpu(const SpaceRequest& request, const Node& node) {
    const Job& job = request.job;
    if (job.log && job.log->shares_gpu.is(true)) return true;
    if (!job.gpus.empty())
        return std::set(job.gpus.begin(), job.gpus.end()).size() < job.gpus.size();
    if (!job.local_pes || (node.probed_live && request.shape.may_run_elsewhere)) return false;
    const auto gpus = bind_pes(node, job).gpus;
    return std::set(gpus.begin(), gpus.end()).size() < gpus.size();
}

std::vector<std::string> facts_of(const SpaceDraft& draft) {
    const auto& [node, job, release, settings] = static_cast<const Situation&>(draft.subject);
    std::vector<std::string> facts;
    if (release) {
        const auto& linked = draft.request.linkage.nvshmem;
        const bool is_linked =
            linked && linked->version.evidence() == node.software.nvshmem.version.evidence();
        facts.push_back(formatted("NVSHMEM {}{}", release->version().text(),
                                  is_linked ? formatted(" as {} links it", linked->found_by) : ""));
    }
    if (job.pes && job.local_pes) {
        facts.push_back(
            formatted("{} on {}", count_of(*job.pes, "PE"),
                      draft.planned.shares_gpu && node.gpus.size() == 1 && job.pes == job.local_pes
                          ? "one GPU"
                          : count_of((*job.pes - 1) / *job.local_pes + 1, "node")));
    } else if (job.pes) {
        facts.push_back(count_of(*job.pes, "PE"));
    }
    if (draft.planned.shares_gpu && node.gpus.size() > 1) facts.emplace_back("PEs that share GPUs");
    if (job.is_deepep()) facts.emplace_back("DeepEP");
    if (draft.request.is_automatic && !node.gpus.empty()) {
        const std::string nics = node.no_rdma && node.nics.empty() ? " and no NIC"
                                 : node.nics.empty()               ? ""
                                                     : " and " + count_of(node.nics.size(), "NIC");
        facts.push_back(formatted("{} with {}{}", node.probed_live ? "this machine" : "a node",
                                  count_of(node.gpus.size(), "GPU"), nics));
    }
    return facts;
}

/// The facts that would make the automatic space smaller, or surer.
void note_unknowns(SpaceDraft& draft) {
    const auto& [node, job, release, settings] = static_cast<const Situation&>(draft.subject);
    const SpaceRequest& request = draft.request;
    const auto note = [&](const char* id, std::string message, const char* fix) {
        draft.report({id, Severity::note, std::move(message), fix});
    };
    const auto warn = [&](const char* id, std::string message, const char* fix) {
        draft.report({id, Severity::warning, std::move(message), fix});
    };
    if (draft.why_no_network == nic_not_shown) {
        warn("fabric-unknown", "The evidence shows no NIC, so the network's settings are left out.",
             "If the job spans nodes, add the output of `ibv_devinfo`, or `--fabric NAME`.");
    }
    if (std::ranges::count(draft.planned.left_out, gpu_not_shown, &LeftOut::reason) > 0) {
        warn("gpu-unknown", "The GPUs' architecture is not known, so what needs sm_90 is left out.",
             "Add `--arch sm_NN`.");
    }
    if (node.probed_live && request.shape.may_run_elsewhere) {
        note("probed-here", "The space is for this machine, and the job may run on others.",
             "If they differ, give what `shmemtune probe --save node.json` writes on one.");
    }
    if (draft.why_no_network.empty() && !(job.pes && job.local_pes) && !request.shape.nodes &&
        std::ranges::count(draft.planned.findings, "job-size-unknown", &Finding::id) == 0) {
        note("job-size-unknown", "The job may span nodes, so the network's settings are searched.",
             "If it stays on one node, add `--pes N --local-pes N`.");
    }
    if (!release) {
        warn("version-unknown",
             formatted("NVSHMEM's version is not known, so only what {} already had is searched.",
                       oldest_modelled.text()),
             "Add `--nvshmem-version X.Y.Z`, or `--prefix DIR`.");
    }
    if (!job.is_deepep() && request.program.mentions("deep_ep")) {
        note("may-use-deepep", "The program names DeepEP, which overwrites several settings.",
             "If it runs DeepEP, add `--app deepep`.");
    }
    const auto collectives =
        std::ranges::count_if(draft.planned.space.factors, [&](const Factor& factor) {
            const TuningSpec* tuning = find_tuning(factor.name);
            return tuning && tuning->topic > TuneTopic::barrier && !draft.is_asked_for(factor.name);
        });
    if (collectives > 1 && !request.program.shows_calls()) {
        note("calls-unknown",
             formatted("{} factors matter only to collectives, which the program may never call.",
                       collectives),
             "`--source PATH` or `--keep collectives` leaves their launches to the others.");
    }
}

void report_settings_left_to_files(SpaceDraft& draft) {
    for (const auto& [name, setting] : draft.subject.settings.all()) {
        const Setting* line = draft.overriding_line(name);
        const std::string why = draft.why_off_limits(name);
        const auto tells_of_it = [&](const LeftOut& group) { return group.reason.ends_with(why); };
        if (!line || !why.starts_with(line->evidence->place()) ||
            std::ranges::none_of(draft.planned.left_out, tells_of_it))
            continue;
        draft.report({"config-file-wins",
                      Severity::warning,
                      formatted("{} sets {}, and a config file wins over the environment, so it "
                                "is not searched.",
                                line->evidence->place(), name),
                      "To search it, delete the line and export its value.",
                      {line->evidence}});
    }
}

void add_automatic_factors(SpaceDraft& draft) {
    if (const EvidenceRef& no_gpu = draft.subject.node.no_gpu) {
        draft.report({"no-gpu",
                      draft.request.asked.empty() ? Severity::error : Severity::warning,
                      "No GPU is visible here, so this is not taken for a compute node, and "
                      "`--auto` adds nothing.",
                      "Run `shmemtune probe --save node.json` on a compute node, and give that "
                      "file before `--`.",
                      {no_gpu}});
        return;
    }
    add_network_factors(draft);
    add_setting_factors(draft);
    report_settings_left_to_files(draft);
    note_unknowns(draft);
}

/// None of these stops a search.
void report_on_baseline_and_evidence(SpaceDraft& draft, const Fleet& fleet) {
    Node node = draft.subject.node;
    if (!draft.knows_hardware()) node = {.software = {node.software.nvshmem}};
    node.settings = settings_of_user(draft.request);
    Findings findings = run_checks(setting_checks(), Subject(node, draft.subject.job));
    for (Finding& finding : findings) {
        if (finding.severity == Severity::error)
            finding.message += " A baseline that fails ends the search.";
    }
    for (Finding& finding : evidence_findings(fleet)) {
        // `release-assumed` stands for it. Both hint at --pid, which `tune` lacks.
        if (finding.id == "other-installations") continue;
        if (finding.id == "stated-version-differs") finding.fix = "Check which one the job loads.";
        if (draft.request.is_automatic || finding.id.starts_with("stated-"))
            findings.push_back(std::move(finding));
    }
    for (Finding& finding : findings)
        finding.severity = std::max(finding.severity, Severity::warning);
    draft.planned.findings = merged(std::move(draft.planned.findings), findings);
}

void check_there_is_a_choice(SpaceDraft& draft) {
    const SearchSpace& space = draft.planned.space;
    if (draft.planned.is_withheld() || space.size() > (space.allows(space.baseline()) ? 1 : 0))
        return;
    if (!draft.request.is_automatic && draft.planned.left_out.empty()) {
        const Findings& findings = draft.planned.findings;
        const auto as_text = std::ranges::find(findings, "range-taken-as-text", &Finding::id);
        throw UserError(as_text != findings.end()
                            ? formatted("{} {}", as_text->message, as_text->fix)
                            : "there is nothing to search: give --param or --env another value");
    }
    std::vector<std::string> reasons;
    for (const LeftOut& group : draft.planned.left_out) {
        if (!draft.request.is_automatic)
            reasons.push_back(formatted(" {}: {}.", list_of(group.names), group.reason));
    }
    draft.report({"nothing-to-search", Severity::error,
                  formatted("No candidate but your own settings is left.{}", join(reasons, "")),
                  "Name more values with `--env` or `--param`. `--dry-run` shows what was left "
                  "out, and why."});
}

}  // namespace

PlannedSpace plan_space(SpaceRequest request) {
    Findings of_facts = settle_facts(request);
    const Settings settings = settings_of_launches(request);
    for (Node& node : request.nodes) node.settings = settings;
    const Fleet fleet = group_nodes(request.nodes);
    const Subject subject(fleet.example(), request.job);

    SpaceDraft draft{request, subject};
    draft.planned.findings = std::move(of_facts);
    draft.planned.release = subject.node.software.nvshmem.version.get();
    draft.planned.shares_gpu = pes_share_a_gpu(request, subject.node);
    for (const auto& [name, setting] : subject.settings.all()) {
        if (find_setting(name)) draft.planned.fixed[name] = setting.value;
        if ((find_setting(name) || name.starts_with("FI_")) && setting.evidence &&
            setting.evidence->file == "env")
            draft.planned.inherited[name] = setting.value;
    }
    draft.planned.facts = facts_of(draft);
    draft.why_no_network = why_network_is_unused(draft);

    add_asked_factors(draft);
    doubt_asked_factors(draft);
    if (request.is_automatic) add_automatic_factors(draft);
    constrain(draft);
    check_there_is_a_choice(draft);
    report_on_baseline_and_evidence(draft, fleet);
    for (const Factor& factor : draft.planned.space.factors) {
        if (!factor.is_parameter) draft.planned.fixed.erase(factor.name);
    }
    return std::move(draft.planned);
}

}  // namespace shmemtune::tune
