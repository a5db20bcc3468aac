#include "advice/doctor/settings/parts.h"
#include "advice/fleet/fleet.h"
#include "advice/nics/binding.h"
#include "advice/space/draft.h"
#include "model/startup_log.h"
#include "nvshmem/deepep.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

/// As the program's NVSHMEM meets them in the baseline.
Settings settings_of_launches(const SpaceRequest& request) {
    Settings settings{.files = request.config_files};
    const auto is_relevant = [](std::string_view name) {
        return name.starts_with(setting_prefix) || name.starts_with("FI_") ||
               name == "CUDA_VISIBLE_DEVICES";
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
    if (request.job.is_deepep()) {
        settings.environment[variable::enable_ibgda] = {"1"};
        settings.environment[variable::ibgda_rc_count] = {
            std::to_string(deepep::default_qps_per_rank)};
    }
    return settings;
}

/// A flag or a log wins over the launcher's options.
void size_job(Job& job, const LaunchShape& shape) {
    if (job.pes && shape.pes && job.pes != shape.pes) return;
    if (!job.pes) job.pes = shape.pes;
    if (!job.pes && shape.nodes == 1) job.pes = job.local_pes;
    const auto local = shape.nodes == 1 ? job.pes : shape.local_pes;
    if (!job.local_pes && local <= static_cast<int>(max_gpus)) job.local_pes = local;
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
    if (release) facts.push_back("NVSHMEM " + release->version().text());
    if (job.pes && job.local_pes) {
        facts.push_back(
            formatted("{} on {}", count_of(*job.pes, "PE"),
                      draft.planned.shares_gpu && node.gpus.size() == 1 && job.pes == job.local_pes
                          ? "one GPU"
                          : count_of((*job.pes - 1) / *job.local_pes + 1, "node")));
    } else if (job.pes) {
        facts.push_back(count_of(*job.pes, "PE"));
    }
    if (job.is_deepep()) facts.emplace_back("DeepEP");
    if (draft.request.is_automatic && !node.gpus.empty()) {
        facts.push_back(formatted("{} with {} and {}", node.probed_live ? "this machine" : "a node",
                                  count_of(node.gpus.size(), "GPU"),
                                  count_of(node.nics.size(), "NIC")));
    }
    return facts;
}

void add_automatic_factors(SpaceDraft& draft) {
    const auto& [node, job, release, settings] = static_cast<const Situation&>(draft.subject);
    if (node.no_gpu) {
        draft.report({"no-gpu",
                      draft.request.asked.empty() ? Severity::error : Severity::warning,
                      "No GPU is visible here, so this is not taken for a compute node, and "
                      "`--auto` adds nothing.",
                      "Run `shmemtune probe --save node.json` on a compute node, and give that "
                      "file before `--`.",
                      {node.no_gpu}});
        return;
    }
    const std::string why_no_network = add_network_factors(draft);
    add_setting_factors(draft, why_no_network);
    if (why_no_network.empty() && !(job.pes && job.local_pes) && !draft.request.shape.nodes) {
        draft.report({"job-size-unknown", Severity::note,
                      "The job may span nodes, so the network's settings are searched.",
                      "If it stays on one node, add `--pes N --local-pes N`."});
    }
    if (!release) {
        draft.report({"version-unknown", Severity::note,
                      formatted("NVSHMEM's version is not known, so only what {} already had is "
                                "searched.",
                                oldest_modelled.text()),
                      "Add `--nvshmem-version X.Y.Z`, or `--prefix DIR`."});
    }
    for (const LeftOut& group : draft.planned.left_out) {
        const Setting* line = draft.overriding_line(group.names.front());
        if (!line || !contains(group.reason, line->evidence->place())) continue;
        draft.report({"config-file-wins",
                      Severity::warning,
                      formatted("{} sets {}, and a config file wins over the environment, so it "
                                "is not searched.",
                                line->evidence->place(), group.names.front()),
                      "To search it, delete the line and export its value.",
                      {line->evidence}});
    }
}

void check_there_is_a_choice(SpaceDraft& draft) {
    const SearchSpace& space = draft.planned.space;
    if (draft.planned.is_withheld() || space.size() > (space.allows(space.baseline()) ? 1 : 0))
        return;
    if (!draft.request.is_automatic && draft.planned.left_out.empty())
        throw UserError("there is nothing to search: give --param or --env another value");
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
    size_job(request.job, request.shape);
    const Settings settings = settings_of_launches(request);
    for (Node& node : request.nodes) node.settings = settings;
    const Subject subject(group_nodes(request.nodes).example(), request.job);

    SpaceDraft draft{request, subject};
    draft.planned.release = subject.node.software.nvshmem.version.get();
    draft.planned.shares_gpu = pes_share_a_gpu(request, subject.node);
    for (const auto& [name, setting] : subject.settings.all()) {
        if (find_setting(name)) draft.planned.fixed[name] = setting.value;
    }
    draft.planned.facts = facts_of(draft);

    add_asked_factors(draft);
    if (request.is_automatic) add_automatic_factors(draft);
    constrain(draft);
    check_there_is_a_choice(draft);

    constexpr auto spoilers = std::to_array<Check>({{"debug-setting", "", setting_check::debugging},
                                                    {"unsafe-setting", "", setting_check::unsafe}});
    draft.planned.findings =
        merged(std::move(draft.planned.findings), run_checks(spoilers, subject));
    if (request.is_automatic || !subject.node.probed_live)
        draft.planned.findings = merged(std::move(draft.planned.findings), subject.node.findings);
    for (const Factor& factor : draft.planned.space.factors) {
        if (!factor.is_parameter) draft.planned.fixed.erase(factor.name);
    }
    return std::move(draft.planned);
}

}  // namespace shmemtune::tune
