#include <cmath>

#include "experiment/hypothesis/stages.h"
#include "experiment/paired/speedup_text.h"
#include "support/format.h"

namespace shmemtune::hypothesis {
namespace {

/// An undo that is this much slower than A has a cost of its own.
constexpr double far_from_a = 1.5;

}  // namespace

Objection undo_move(Lab& lab) {
    if (lab.undo.command.empty()) return std::nullopt;
    Trial& trial = lab.trial;
    const Speedup gain = *trial.judged().speedup;
    PairedSettings settings = lab.request.paired;
    settings.figures.clear();
    // Half the gain is the line between a gain that goes and one that stays.
    const double half = std::sqrt(gain.estimate);
    settings.threshold = half - 1;
    const PairedResult runs = lab.run_pairs(
        {lab.undo, varied(lab.b, " again")},
        {{.baseline = Trial::arm_a, .candidate = Trial::arm_b, .seeks_whole_gain = true}}, settings,
        cannot_go_on);
    if (Objection objection = object_to_launches(trial, runs, " in the test of `undo`")) {
        if (objection->id == "experiment-baseline-failed") {
            objection->reason = "`undo` " + runs.failures_of(Trial::arm_a).front().failure;
            objection->fix = "Correct that command; A and B ran well.";
        }
        trial.undo = {CheckStatus::not_run, objection->reason, objection->log};
        return objection;
    }
    const ContrastResult& seen = runs.contrasts.front();
    const auto& ratio = seen.judged.speedup;
    const bool stays = ratio && ratio->high && *ratio->high < half;
    trial.undo = {is_gain(seen.judged, half - 1) ? CheckStatus::passed
                  : stays                        ? CheckStatus::failed
                                                 : CheckStatus::not_run,
                  ratio && ratio->low ? "against the move undone, B is " + describe_speedup(*ratio)
                                      : seen.cut_short};
    if (trial.undo.passed() && *ratio->low > far_from_a * *gain.high) {
        trial.undo_is_far_from_a = true;
        trial.undo = {
            CheckStatus::not_run,
            formatted(
                "`undo` is about {:.3g} times as slow as A, so it is more than the move undone",
                ratio->estimate / gain.estimate)};
    }
    if (trial.undo.passed() || trial.undo_is_far_from_a) return std::nullopt;
    return Ruling{
        stays ? ChangeDecision::revise : ChangeDecision::gather_evidence,
        "experiment-gain-not-from-move",
        formatted("B is {}, but the gain {} when the move is undone: {}", describe_speedup(gain),
                  stays ? "stays" : "was not shown to go", trial.undo.detail),
        stays ? "Something else in B earns it."
              : "Allow more launches, with `--pairs` or `--budget`."};
}

}  // namespace shmemtune::hypothesis
