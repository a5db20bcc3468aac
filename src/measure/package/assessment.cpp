#include "measure/package/assessment.h"

#include "measure/catalogue/run_spec.h"
#include "measure/package/gpu_health.h"
#include "measure/package/rails.h"
#include "measure/package/step_check.h"
#include "measure/results/benchmark_output.h"
#include "measure/results/pasted_run.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

/// Every test must have a curve or a reason, and every PE must get to the end.
void check_own_tests(Verdict& verdict, const std::string& path, const Step& step,
                     const BenchmarkOutput& output) {
    const auto has_curve = [&](const std::string& test) {
        return std::ranges::count(output.curves, test, &Curve::test) > 0;
    };
    std::map<std::pair<bool, std::string>, std::vector<std::string>> skips;
    for (const SkippedTest& skip : output.skipped) {
        auto& tests = skips[{has_curve(skip.test), skip.reason}];
        if (!includes(tests, skip.test)) tests.push_back(skip.test);
    }
    for (const auto& [key, tests] : skips) {
        const auto& [in_part, reason] = key;
        verdict.add(
            in_part ? Validity::valid : Validity::incomplete,
            finding_about(
                path, "test-skipped", in_part ? Severity::note : Severity::warning,
                formatted("skipped {}{}: {}.", in_part ? "part of " : "", list_of(tests), reason)));
    }
    for (const std::string& test : step.tests) {
        if (has_curve(test) || std::ranges::count(output.skipped, test, &SkippedTest::test) > 0)
            continue;
        verdict.add(Validity::invalid, finding_about(path, "no-result", Severity::error,
                                                     formatted("printed no result for {}.", test)));
    }
    std::size_t printed = 0;
    for (const auto& [name, value] : output.facts)
        printed += name.starts_with("points-") ? parse_count(value).value_or(0) : 0;
    std::size_t read = 0;
    for (const Curve& curve : output.curves) read += curve.points.size();
    if (read < printed) {
        verdict.add(Validity::incomplete,
                    finding_about(
                        path, "points-lost", Severity::error,
                        formatted("holds {} of the {} points that were measured.", read, printed)));
    }
    if (std::ssize(output.finished_pes) != step.launch.placement.pes()) {
        verdict.add(Validity::invalid,
                    finding_about(path, "no-result", Severity::error,
                                  "ended before every PE had checked its data."));
    }
}

/// The probe's word on the GPUs must hold for the launch that was timed. Each rail has its own.
void check_gpus(Verdict& verdict, const std::string& path, StageAssessment& stage,
                const std::vector<RankPlace>& ranks) {
    if (ranks.empty() || ranks.front().uuid.empty()) return;
    if (stage.ranks.empty()) stage.ranks = ranks;
    stage.shares_gpu |= ranks_share_gpu(ranks).is(true);
    for (const RankPlace& rank : ranks) {
        const auto probed = std::ranges::find(stage.ranks, rank.pe, &RankPlace::pe);
        if (stage.stage->name == rails_stage || probed == stage.ranks.end() ||
            probed->uuid.empty() || probed->uuid == rank.uuid)
            continue;
        return verdict.add(
            Validity::invalid,
            finding_about(path, "wrong-placement", Severity::error,
                          formatted("ran PE {} on another GPU than the probe did.", rank.pe)));
    }
}

/// Returns its curves if they can be trusted.
std::optional<std::vector<Curve>> check_process(RunAssessment& run, StageAssessment& stage,
                                                const Step& step, const LaunchResult& result) {
    const std::string path = Package::path_of(*stage.stage, step);
    StepCheck check = check_step(path, result);
    if (check.verdict.validity == Validity::valid) {
        check.verdict.add(check_ranks(path, step, check.output, stage.reports));
        check_gpus(check.verdict, path, stage, check.output.ranks);
        if (step.launch.kind == ProgramKind::own_benchmark) {
            check_own_tests(check.verdict, path, step, check.output);
        } else if (check.output.curves.empty()) {
            check.verdict.add(Validity::invalid, finding_about(path, "no-result", Severity::error,
                                                               "printed no result."));
        }
        if (stage.stage->name == rails_stage)
            check.verdict.add(check_rail_route(path, check.output));
    }
    // Three processes of one test would say the same three times.
    if (&step != run.steps.front())
        std::erase_if(check.verdict.findings,
                      [](const Finding& finding) { return finding.severity != Severity::error; });
    run.verdict.add(check.verdict);
    run.seconds += result.seconds;
    if (result.status != 0 || check.verdict.validity == Validity::invalid) return std::nullopt;
    return std::move(check.output.curves);
}

void check_repetitions(RunAssessment& run, const std::string& path) {
    for (const Curve& curve : run.curves) {
        for (const Point& point : curve.points) {
            if (point.repetitions >= repetitions) continue;
            return run.verdict.add(
                Validity::incomplete,
                finding_about(path, "few-repetitions", Severity::error,
                              formatted("has {} of {} at {} bytes, not {}.",
                                        count_of(point.repetitions, "repetition"), curve.test,
                                        point.size, repetitions)));
        }
    }
}

/// Figures that are there, but must not be taken at their word.
void check_figures(RunAssessment& run, const std::string& path) {
    constexpr double noisy_share = 0.2;
    const auto warn = [&](const char* id, const std::string& message, const char* fix) {
        run.verdict.add(Validity::valid, finding_about(path, id, Severity::warning, message, fix));
    };
    for (const Curve& curve : run.curves) {
        if (curve.labels.contains("waits"))
            return warn("waits-forced",
                        "waited on a shared GPU, so its times are the scheduler's. Only its data "
                        "check counts.",
                        "");
        for (const Point& point : curve.points) {
            if (point.stddev.value_or(0) <= noisy_share * point.value) continue;
            return warn(
                "noisy",
                formatted("has repetitions that differ by {:.0f}%, first in {} at {} bytes.",
                          100 * *point.stddev / point.value, curve.test, point.size),
                "Another job may share the GPUs or the fabric. Collect it again.");
        }
    }
}

/// Returns whether every process was started.
bool assess_run(RunAssessment& run, const Package& package, StageAssessment& stage) {
    const Step& first = *run.steps.front();
    if (!first.missing.empty()) {
        run.verdict.add(
            Validity::incomplete,
            {"test-missing", Severity::error,
             formatted("{} was not run, and nothing in its place: {}.", run.name, first.missing)});
        return true;
    }
    std::vector<std::vector<Curve>> processes;
    bool all_started = true;
    for (const Step* step : run.steps) {
        const LaunchResult* result = package.result_of(*stage.stage, *step);
        all_started &= result != nullptr;
        if (!result) continue;
        if (auto curves = check_process(run, stage, *step, *result))
            processes.push_back(std::move(*curves));
    }
    if (!all_started) run.verdict.validity = std::max(run.verdict.validity, Validity::incomplete);
    // A script runs on past a setup that would have stopped a live collection.
    if (stage.setup.validity == Validity::invalid && !processes.empty())
        run.verdict.validity = Validity::invalid;
    if (run.verdict.validity == Validity::invalid) return true;
    if (!processes.empty()) run.curves = merge_repetitions(processes);
    check_repetitions(run, Package::path_of(*stage.stage, first));
    check_figures(run, Package::path_of(*stage.stage, first));
    return all_started;
}

StageAssessment assess_stage(const Package& package, const Stage& stage,
                             std::vector<std::string>& not_run) {
    StageAssessment assessment = assess_setup(package, stage);
    for (const Step& step : stage.steps) {
        const bool is_setup = step.role == Step::Role::preflight || step.role == Step::Role::init;
        if (is_setup && step.missing.empty() && !package.result_of(stage, step) &&
            assessment.setup.validity != Validity::invalid) {
            assessment.setup.validity = Validity::incomplete;
            not_run.push_back(Package::path_of(stage, step));
        }
        if (step.role != Step::Role::measure) continue;
        if (assessment.runs.empty() || assessment.runs.back().name != step.run)
            assessment.runs.push_back({step.run});
        assessment.runs.back().steps.push_back(&step);
    }
    for (RunAssessment& run : assessment.runs) {
        if (!assess_run(run, package, assessment) && assessment.setup.validity != Validity::invalid)
            not_run.push_back(stage.name + "/" + run.name);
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
                           stage.stage->name),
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
        const StageAssessment& own =
            assessment.stages.emplace_back(assess_stage(package, stage, not_run));
        if (plan.dry_run && !own.nodes.empty()) {
            for (const auto& [name, setting] : own.nodes.front().settings.environment)
                assessment.settings[name] = setting.value;
        }
        whole.add(own.setup);
        for (const RunAssessment& run : own.runs) whole.add(run.verdict);
        whole.findings = merged(std::move(whole.findings), gpu_findings(own));
        if (stage.name == rails_stage) assessment.rails = assess_rails(package, own);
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
    return assessment;
}

}  // namespace shmemtune
