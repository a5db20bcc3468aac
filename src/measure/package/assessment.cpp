#include "measure/package/assessment.h"

#include <set>

#include "measure/package/gpu_health.h"
#include "measure/package/rails.h"
#include "measure/package/run_check.h"
#include "measure/package/step_check.h"
#include "measure/package/variants.h"
#include "support/add_once.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

/// Its figures are not used, but its failure is told.
void check_warm_up(Verdict& setup, const std::string& path, const LaunchResult& result) {
    for (Finding& finding : check_step(path, result).verdict.findings) {
        if (finding.severity == Severity::error)
            setup.add(Validity::incomplete, std::move(finding));
    }
}

StageAssessment assess_stage(const Package& package, const Stage& stage, std::size_t variant,
                             std::vector<std::string>& not_run) {
    StageAssessment assessment = assess_setup(package, stage, variant);
    for (const Step& step : stage.steps) {
        if (step.variant != variant) continue;
        if (const LaunchResult* result = package.result_of(stage, step);
            result && step.role == Step::Role::warm_up)
            check_warm_up(assessment.setup, Package::path_of(stage, step), *result);
        const bool is_setup = step.role == Step::Role::preflight || step.role == Step::Role::init;
        if (is_setup && step.missing.empty() && !package.result_of(stage, step) &&
            assessment.setup.validity != Validity::invalid) {
            assessment.setup.validity = Validity::incomplete;
            not_run.push_back(Package::path_of(stage, step));
        }
        if (step.role != Step::Role::measure) continue;
        auto run = std::ranges::find(assessment.runs, step.run, &RunAssessment::name);
        if (run == assessment.runs.end()) run = assessment.runs.insert(run, {step.run});
        run->steps.push_back(&step);
    }
    for (RunAssessment& run : assessment.runs) {
        const std::string path = stage.name + "/" + run.name;
        if (!assess_run(run, package, assessment) && assessment.setup.validity != Validity::invalid)
            add_once(not_run, path);
    }
    return assessment;
}

Findings remarks_on(const Assessment& assessment) {
    Findings findings;
    for (const StageAssessment& stage : assessment.stages) {
        if (stage.all_mapped && stage.stage->placement.nodes > 1) {
            findings.push_back(
                {"no-network", Severity::warning,
                 formatted("In {} the PEs reach each other's memory directly, so it is no network "
                           "result. The nodes are one machine, or NVLink joins them.",
                           stage.title()),
                 "", stage.transport_evidence});
        }
        if (!stage.shares_gpu) continue;
        const auto is_perftest = [](const RunAssessment& run) {
            return !run.curves.empty() && run.steps.front()->launch.kind == ProgramKind::perftest;
        };
        if (std::ranges::any_of(stage.runs, is_perftest)) {
            findings.push_back(
                {"perftest-time-sliced", Severity::warning,
                 formatted("In {} a perftest's idle PE waits in a kernel on the shared GPU, which "
                           "halves the speed of any timed kernel of over 2 ms.",
                           stage.stage->name),
                 "Lower `--iterations`, or use shmemtune's own tests, which wait on the host."});
        }
        findings.push_back({"shared-gpu",
                            Severity::note,
                            formatted("In {} the PEs share one GPU. Its figures are copies inside "
                                      "that GPU, and no interconnect result.",
                                      stage.stage->name),
                            "",
                            {stage.ranks.front().evidence}});
    }
    if (const std::string level = value_of(assessment.settings, "NVSHMEM_DEBUG");
        assessment.settings.contains("NVSHMEM_DEBUG") && !is_one_of(level, {"VERSION", "WARN"})) {
        findings.push_back(
            {"debug-on", Severity::warning,
             "Your NVSHMEM_DEBUG was kept for the timed runs, and logging can slow them.",
             "Unset it for a baseline."});
    }
    return findings;
}

/// Each variant sees the same GPUs, and would say the same of them.
void drop_repeats(Findings& findings) {
    std::set<std::string> seen;
    std::erase_if(findings, [&](const Finding& one) { return !seen.insert(one.message).second; });
}

/// A script's settings are those of whoever ran it. What the variants set is not the user's.
void adopt_settings(Variables& settings, const Plan& plan, const Node& node) {
    for (const auto& [name, setting] : node.settings.environment) {
        if (std::ranges::count(plan.factors, name, &VariedFactor::name) == 0)
            settings[name] = setting.value;
    }
}

}  // namespace

std::string_view collection_status(Validity validity) {
    return validity == Validity::valid ? "complete" : name_of(validity);
}

Assessment assess(const Package& package) {
    const Plan& plan = package.plan;
    Assessment assessment{.settings = plan.inherited};
    Verdict whole;
    if (!plan.stopped.empty())
        whole.add(Validity::incomplete, {"collection-stopped", Severity::error,
                                         sentence("the collection stopped: " + plan.stopped)});
    std::vector<std::string> not_run;
    for (const Stage& stage : plan.stages) {
        for (std::size_t variant = 0; variant < plan.variant_count(); ++variant) {
            const StageAssessment& own =
                assessment.stages.emplace_back(assess_stage(package, stage, variant, not_run));
            if (plan.dry_run && !own.nodes.empty())
                adopt_settings(assessment.settings, plan, own.nodes.front());
            whole.add(own.setup);
            for (const RunAssessment& run : own.runs) whole.add(run.verdict);
            whole.findings = merged(std::move(whole.findings), gpu_findings(own));
            if (stage.name == rails_stage) assessment.rails = assess_rails(package, own);
        }
    }
    if (!not_run.empty()) {
        whole.add(
            Validity::incomplete,
            {"not-run", Severity::error, formatted("{} did not run to the end.", list_of(not_run)),
             plan.dry_run && package.results.empty() ? "Have `sh run.sh` run in the package first."
                                                     : ""});
    }
    assessment.validity = whole.validity;
    assessment.findings = merged(merged(std::move(whole.findings), rail_findings(assessment.rails)),
                                 remarks_on(assessment));
    if (plan.variants.empty()) return assessment;
    assessment.findings = merged(merged(assessment.findings, misspelt_factors(plan)),
                                 round_findings(package, assessment));
    drop_repeats(assessment.findings);
    return assessment;
}

}  // namespace shmemtune
