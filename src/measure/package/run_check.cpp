#include "measure/package/run_check.h"

#include "measure/catalogue/run_spec.h"
#include "measure/package/rails.h"
#include "measure/package/step_check.h"
#include "measure/results/benchmark_output.h"
#include "measure/results/pasted_run.h"
#include "support/add_once.h"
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
        add_once(tests, skip.test);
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
LaunchCurves check_process(RunAssessment& run, StageAssessment& stage, const Step& step,
                           const LaunchResult& result) {
    const std::string path = Package::path_of(*stage.stage, step);
    StepCheck check = check_step(path, result);
    if (check.verdict.validity == Validity::valid) {
        check.verdict.add(check_ranks(path, step, check.output, stage.reports));
        check.verdict.add(check_release(path, check, stage.release));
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

/// `within` is how many repetitions each of the run's own stands for.
void check_repetitions(RunAssessment& run, const std::string& path, int within) {
    for (const Curve& curve : run.curves) {
        for (const Point& point : curve.points) {
            if (point.repetitions * within >= repetitions) continue;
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

int fewest_repetitions(const std::vector<std::vector<Curve>>& processes) {
    int fewest = repetitions;
    for (const std::vector<Curve>& curves : processes) {
        for (const Curve& curve : curves) {
            for (const Point& point : curve.points) fewest = std::min(fewest, point.repetitions);
        }
    }
    return fewest;
}

}  // namespace

bool assess_run(RunAssessment& run, const Package& package, StageAssessment& stage) {
    const Step& first = *run.steps.front();
    run.launches.resize(run.steps.size());
    if (!first.missing.empty()) {
        run.verdict.add(
            Validity::incomplete,
            {"test-missing", Severity::error,
             formatted(
                 "{} was not run, and nothing in its place: {}.",
                 stage.variant_name.empty() ? run.name : run.name + " of " + stage.variant_name,
                 first.missing)});
        return true;
    }
    std::vector<std::vector<Curve>> processes;
    bool all_started = true;
    for (std::size_t i = 0; i < run.steps.size(); ++i) {
        const LaunchResult* result = package.result_of(*stage.stage, *run.steps[i]);
        all_started &= result != nullptr;
        if (!result) continue;
        run.launches[i] = check_process(run, stage, *run.steps[i], *result);
        if (run.launches[i]) processes.push_back(*run.launches[i]);
        if (run.launches[i] && run.launches[i]->empty()) run.launches[i].reset();
    }
    // A failed launch costs its own round. The others have each passed every check.
    if (first.round > 0 && !processes.empty())
        run.verdict.validity = std::min(run.verdict.validity, Validity::incomplete);
    if (!all_started) run.verdict.validity = std::max(run.verdict.validity, Validity::incomplete);
    // A script runs on past a setup that would have stopped a live collection.
    if (stage.setup.validity == Validity::invalid && !processes.empty())
        run.verdict.validity = Validity::invalid;
    if (run.verdict.validity == Validity::invalid) {
        std::ranges::fill(run.launches, LaunchCurves());
        return true;
    }
    if (!processes.empty()) run.curves = merge_repetitions(processes);
    check_repetitions(run, Package::path_of(*stage.stage, first),
                      processes.size() > 1 ? fewest_repetitions(processes) : 1);
    check_figures(run, Package::path_of(*stage.stage, first));
    return all_started;
}

}  // namespace shmemtune
