#include "experiment/paired/blind_spots.h"
#include "experiment/tune/stages.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

void add_baseline_caveats(Findings& findings, const Testbed& testbed) {
    const SearchSpace& space = testbed.request.space();
    if (!space.allows(space.baseline())) {
        findings.push_back({"tune-baseline-ruled-out", Severity::warning,
                            "`--require` or `--avoid` rules out your current settings.",
                            "They are still what the best allowed candidate is measured against. "
                            "If it is no faster, it is shown as the lead, and not as `best`."});
    }
    if (const RouteCheck& route = testbed.baseline_route(); route.route == RouteTaken::fell_back) {
        findings.push_back({"tune-baseline-fell-back", Severity::warning,
                            formatted("Your own settings fall back: {}.", route.why),
                            "`shmemtune doctor` on its log tells why.", route.evidence});
    }
    const RunHistory& history = testbed.history;
    for (const std::size_t index : history.entrants[RunHistory::baseline].attempts) {
        const Attempt& attempt = history.attempts[index];
        if (attempt.failure.empty() || testbed.is_out(RunHistory::baseline)) continue;
        findings.push_back({"tune-baseline-flaky",
                            Severity::warning,
                            formatted("With your own settings, a launch {}.", attempt.failure),
                            "A candidate that failed by the same chance is out all the same.",
                            {cite({.file = attempt.log})}});
        break;
    }
}

bool has_one_value(const RunHistory& history) {
    std::set<double> values;
    std::set<std::size_t> entrants;
    for (const Attempt& attempt : history.attempts) {
        if (!attempt.value) continue;
        values.insert(*attempt.value);
        entrants.insert(attempt.arm);
    }
    return values.size() == 1 && entrants.size() > 1;
}

void add_reach_caveats(Findings& findings, const Testbed& testbed) {
    if (has_one_value(testbed.history)) {
        findings.push_back({"tune-no-effect", Severity::warning,
                            "Every candidate printed the very same figure.",
                            "Check that the settings reach the program, and that `--metric` "
                            "matches the outcome, with enough digits."});
    }
    if (testbed.builds.wrote_nothing()) {
        findings.push_back({"tune-build-wrote-nothing", Severity::warning,
                            "After the first, no build was seen to write a file, so every variant "
                            "may have run the same program.",
                            "Force each build, as with `make -B`."});
    }
}

void add_gain_caveats(Findings& findings, const Tuning& tuning, const Testbed& testbed) {
    const ProgramRequest& request = testbed.request;
    const PairedResult& pairs = *tuning.confirmation;
    const auto route = testbed.route_of(tuning.best());
    if (!route || route->route == RouteTaken::not_shown) {
        findings.push_back({"tune-route-not-shown", Severity::warning,
                            formatted("No launch showed that the winner ran on {}.",
                                      proof_key(request.planned, tuning.best())),
                            "The gain is measured, but NVSHMEM may have fallen back. Run it with "
                            "`NVSHMEM_DEBUG=INFO`, and give `shmemtune doctor` the log."});
    }
    if (const auto spikes =
            one_sided_spikes(pairs, pairs.contrasts.front().contrast, request.paired.metric)) {
        findings.push_back({"tune-spikes",
                            Severity::warning,
                            sentence(spikes->text),
                            "The test discounts such launches. Watch whether they recur.",
                            {cite({.file = spikes->log})}});
    }
    for (const ContrastResult& seen : pairs.contrasts) {
        const auto guard = seen.contrast.figure;
        if (!guard || rules_out_loss(seen.judged, request.paired.threshold_of(guard))) continue;
        findings.push_back(
            {"tune-guard-unsettled", Severity::warning,
             formatted("On the guard '{}', a loss of up to {:.2g}% is not ruled out.",
                       request.paired.figures[*guard].name,
                       (1 / *seen.judged.speedup->low - 1) * 100),
             "`shmemtune experiment --pairs N` would narrow that."});
    }
    if (!request.paired.check) {
        findings.push_back({"tune-exit-status-only", Severity::note,
                            "The winner's results were judged by its exit status alone.",
                            "Add `--check`, unless the program fails on wrong data."});
    }
}

}  // namespace

Findings caveats_of(const Tuning& tuning, const Testbed& testbed) {
    Findings findings;
    add_baseline_caveats(findings, testbed);
    if (tuning.is_confirmed()) {
        add_gain_caveats(findings, tuning, testbed);
    } else {
        add_reach_caveats(findings, testbed);
    }
    const auto hung = [](const Entrant& one) {
        return one.out && one.out->cause == LossCause::hang;
    };
    if (!testbed.request.has_timeout && !testbed.is_out(RunHistory::baseline) &&
        std::ranges::any_of(testbed.history.entrants, hung)) {
        findings.push_back({"tune-derived-timeout", Severity::note,
                            "A launch that took far longer than yours was taken to hang.",
                            "If some settings only need longer to start, give `--timeout`."});
    }
    if (const int rebuilds = testbed.builds.rebuilds(); rebuilds > 0) {
        findings.push_back(
            {"tune-builds-overwrite", Severity::note,
             formatted("{} only made again what another may have overwritten.",
                       count_of(rebuilds, "build")),
             "Give each variant its own output, and launch it by name, as `./app-{NAME}`."});
    }
    if (testbed.request.planned.shares_gpu) {
        findings.push_back(
            {"tune-shared-gpu", Severity::note, "The PEs shared a GPU.",
             "Such figures are of copies inside one GPU, and say nothing of NVLink."});
    }
    return findings;
}

}  // namespace shmemtune::tune
