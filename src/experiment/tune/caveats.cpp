#include <cmath>

#include "experiment/paired/blind_spots.h"
#include "experiment/tune/figures.h"
#include "experiment/tune/stages.h"
#include "support/duration.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

void add_baseline_caveats(Findings& findings, const Testbed& testbed) {
    if (const RouteCheck& route = testbed.routes.of_baseline();
        route.route == RouteTaken::fell_back) {
        findings.push_back({"tune-baseline-fell-back", Severity::warning,
                            formatted("Your own settings fall back: {}.", route.why),
                            "`shmemtune doctor` on its log tells why.", route.evidence});
    }
    const RunHistory& history = testbed.history;
    for (const std::size_t index : history.entrants[RunHistory::baseline].attempts) {
        const Attempt& attempt = history.attempts[index];
        if (attempt.failure.empty() || attempt.is_excused || testbed.is_out(RunHistory::baseline))
            continue;
        findings.push_back({"tune-baseline-flaky",
                            Severity::warning,
                            formatted("With your own settings, a launch {}.", attempt.failure),
                            "A good candidate may be out for the same chance failure.",
                            {cite({.file = attempt.log})}});
        break;
    }
}

void add_machine_caveats(Findings& findings, const Tuning& tuning) {
    const RunHistory& history = tuning.history;
    if (!history.shifts.empty()) {
        const double size = std::ranges::max(history.shifts, {}, [](const SpeedShift& shift) {
                                return std::abs(shift.size);
                            }).size;
        findings.push_back(
            {"tune-speed-shifted", Severity::note,
             formatted("During the run, your own settings became {} {}.",
                       percent_of(std::expm1(std::abs(size)), 1), size > 0 ? "slower" : "faster"),
             "The search's earlier figures are scaled to match. Pairs need no scaling."});
    }
    const auto excused = std::ranges::count(history.attempts, true, &Attempt::is_excused);
    if (excused > 0 && tuning.answer.id != "tune-machine-failing") {
        findings.push_back(
            {"tune-failures-excused", Severity::note,
             formatted("{} launches failed while your own settings failed too.", excused),
             "They count against the budget, but against no candidate."});
    }
}

/// "nan" must be a word of its own.
bool prints_alarm(const Attempt& attempt, std::string_view alarm) {
    const std::string text = lower(attempt.output.text);
    if (alarm != "nan") return contains(text, "cuda error") || contains(text, "cudaerror");
    return includes(words(text, " \t\r\n=:,;.+-()[]{}|\"'"), alarm);
}

void add_output_caveats(Findings& findings, const Tuning& tuning) {
    for (const std::string_view alarm : {"CUDA error", "nan"}) {
        const auto first_log = [&](std::size_t entrant) -> std::optional<std::string> {
            for (const Attempt* attempt : tuning.history.timed(entrant, RunStage::confirmation)) {
                if (prints_alarm(*attempt, alarm)) return attempt->log;
            }
            return std::nullopt;
        };
        const auto log = first_log(*tuning.lead);
        if (!log || first_log(RunHistory::baseline)) continue;
        findings.push_back(
            {"tune-winner-prints-error",
             Severity::warning,
             formatted("The winner prints '{}', and your settings do not.", alarm),
             "It may be fast because it is wrong. Read its log, and search again with a `--check`.",
             {cite({.file = *log})}});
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
    const auto route = testbed.routes.of_itself(tuning.best());
    if (!route || route->route == RouteTaken::not_shown) {
        findings.push_back({"tune-route-not-shown", Severity::warning,
                            formatted("No launch showed that the winner ran on {}.",
                                      proof_key(request.planned, tuning.best())),
                            "The gain is measured, but NVSHMEM may have fallen back. Run it with "
                            "`NVSHMEM_DEBUG=INFO NVSHMEM_DEBUG_SUBSYS=ALL`, and give `shmemtune "
                            "doctor` the log."});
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
        findings.push_back({"tune-guard-unsettled", Severity::warning,
                            formatted("The guard '{}' is too noisy to rule out a loss: it is {}.",
                                      request.paired.figures[*guard].name,
                                      guard_change_text(*seen.judged.speedup)),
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
    add_machine_caveats(findings, tuning);
    if (tuning.is_confirmed()) {
        add_output_caveats(findings, tuning);
        add_gain_caveats(findings, tuning, testbed);
    } else {
        add_reach_caveats(findings, testbed);
    }
    const auto hung = [](const Entrant& one) {
        return one.out && one.out->cause == LossCause::hang;
    };
    if ((!testbed.request.has_timeout || testbed.request.budget.seconds) &&
        !testbed.is_out(RunHistory::baseline) &&
        std::ranges::any_of(testbed.history.entrants, hung)) {
        findings.push_back(
            {"tune-derived-timeout", Severity::note,
             "A launch that took far longer than yours was taken to hang.",
             formatted("If some settings only need longer to start, raise `--timeout`{}.",
                       testbed.request.budget.seconds ? " and `--time`" : "")});
    }
    if (const int rebuilds = testbed.builds.rebuilds(); rebuilds > 0) {
        findings.push_back(
            {"tune-builds-overwrite", Severity::note,
             formatted("{} had to be repeated, since variants may overwrite each other's output.",
                       count_of(rebuilds, "build")),
             "Give each variant its own output, and launch it by name, as `./app-{NAME}`."});
    }
    if (testbed.routes.shares_gpu()) {
        findings.push_back(
            {"tune-shared-gpu", Severity::note, "The PEs shared a GPU.",
             "Such figures are of copies inside one GPU, and say nothing of NVLink."});
    }
    return findings;
}

}  // namespace shmemtune::tune
