#include <cmath>

#include "experiment/paired/blind_spots.h"
#include "experiment/paired/speedup_text.h"
#include "experiment/tune/drift.h"
#include "experiment/tune/figures.h"
#include "experiment/tune/stages.h"
#include "stats/sign_flip.h"
#include "support/duration.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/process.h"

namespace shmemtune::tune {
namespace {

constexpr std::string_view against_noise =
    "More work in a launch lowers the noise, and a larger `--budget` sees through more of it.";

struct Answer {
    TuneOutcome outcome;
    std::string id;
    std::string message;
    std::string fix;
    std::string log;
};

std::string threshold_text(const Testbed& testbed) {
    return formatted("{:g}%", testbed.request.paired.threshold * 100);
}

std::string among_tried(const Testbed& testbed) {
    const SearchSpace& space = testbed.request.space();
    return formatted("in the {} of {} configurations tried",
                     count_text(static_cast<double>(testbed.history.tried(space))),
                     count_text(space.size()));
}

Answer answer_to_failed_baseline(const Testbed& testbed) {
    const Elimination& why = *testbed.history.entrants[RunHistory::baseline].out;
    const bool ran_before = !testbed.history.timed(RunHistory::baseline).empty();
    const std::string_view fix =
        why.detail.ends_with(ArmOutput{.status = CommandResult::not_found}.failure())
            ? "That is a shell's status for a program that it cannot find."
        : why.cause == LossCause::no_metric ? "Compare the pattern with the log."
        : why.cause == LossCause::hang      ? "If it only needs longer, raise `--timeout`."
        : why.cause == LossCause::crash
            ? "Make it run as it is first; `shmemtune doctor LOG` names what stops NVSHMEM."
            : "Make it pass as it is first.";
    return {
        TuneOutcome::baseline_failed, "tune-baseline-failed",
        formatted("With your own settings the program {}{}, so nothing can be compared with them",
                  why.detail, ran_before ? ", after it had run well" : ""),
        std::string(fix), why.log};
}

std::string larger_budget(const Testbed& testbed) {
    const int usual = StagePlanner(testbed.request.space()).launches_of({});
    const int proofs = testbed.routes.launches_for_proof();
    const int least = least_confirming_budget + proofs;
    return formatted("A confirmation takes {} launches{}, so {} is the least; {} suits this space.",
                     2 * fewest_confirming_pairs,
                     proofs > 0 ? ", and the proof of a route one more" : "",
                     testbed.request.budget.seconds ? formatted("the time for {}", least)
                                                    : formatted("`--budget {}`", least),
                     usual);
}

Answer answer_without_rival(const Testbed& testbed) {
    const SearchSpace& space = testbed.request.space();
    const std::vector<Entrant>& entrants = testbed.history.entrants;
    const bool was_settled = testbed.ledger.decided(search_end_fact) == name_of(SearchEnd::settled);
    if (std::ranges::none_of(entrants, [](const Entrant& one) { return one.out.has_value(); })) {
        return {TuneOutcome::undecided, "tune-budget-too-small",
                "The budget ended before any other candidate was timed", larger_budget(testbed)};
    }
    if (!space.allows(space.baseline())) {
        return {was_settled ? TuneOutcome::none_allowed : TuneOutcome::undecided,
                "tune-none-allowed",
                formatted("Nothing that `--require` and `--avoid` allow works {}",
                          among_tried(testbed)),
                "`shmemtune doctor` on a failure's log may tell why."};
    }
    return {was_settled ? TuneOutcome::nothing_better : TuneOutcome::undecided, "tune-all-failed",
            was_settled ? formatted("Nothing beats your settings {}: all others failed",
                                    among_tried(testbed))
                        : formatted("Only your own settings work {}", among_tried(testbed)),
            "If that is a surprise, read the failures' logs."};
}

Answer answer_without_pairs(const Testbed& testbed, const Finale& finale) {
    const LeadEstimate& lead = *finale.unconfirmed;
    if (lead.entrant == RunHistory::baseline) return answer_without_rival(testbed);
    const LeadEstimate::Standing standing = lead.standing(testbed.request.paired.threshold);
    if (standing == LeadEstimate::Standing::dismissed) {
        return {
            TuneOutcome::nothing_better, "",
            formatted(
                "Nothing beats your settings {}: the best other gains less than {}, if anything",
                among_tried(testbed), threshold_text(testbed))};
    }
    if (standing == LeadEstimate::Standing::lost_in_noise) {
        return {TuneOutcome::no_lead, "tune-noise-hides-gains",
                formatted("Nothing stood out from your settings {}, but the noise could hide a "
                          "gain of up to {}",
                          among_tried(testbed), percent_of(std::expm1(lead.most_gain), 1)),
                std::string(against_noise)};
    }
    if (finale.winner) return {TuneOutcome::undecided};
    return {TuneOutcome::undecided, "tune-budget-too-small",
            "A candidate looks faster than your settings, but the budget had no room to confirm it",
            larger_budget(testbed)};
}

Answer answer_to_failed_winner(const Testbed& testbed, std::size_t winner) {
    const Elimination why = *testbed.why_out(testbed.history.entrants[winner].candidate);
    return {TuneOutcome::undecided, "tune-winner-failed",
            formatted("No gain is confirmed: on fresh launches, the best candidate {}", why.detail),
            "Another candidate may do. Search again without the values to blame.", why.log};
}

/// A guard that is merely noisy does not withhold a gain; a warning gives its interval.
bool is_loss_likely(const ContrastResult& seen, double threshold) {
    const auto& ratio = seen.judged.speedup;
    if (!ratio || !ratio->low) return true;
    constexpr double level_of_suspicion = 0.1;
    return ratio->estimate <= 1 / (1 + threshold) && sign_flip_p(seen.gains) < level_of_suspicion;
}

/// What the pairs show that their verdict does not.
std::optional<Answer> doubt_about_gain(const Testbed& testbed, const PairedResult& pairs) {
    const PairedSettings& settings = testbed.request.paired;
    const ContrastResult& main = pairs.contrasts.front();
    const std::string gain = describe_speedup(*main.judged.speedup);
    for (const ContrastResult& seen : pairs.contrasts) {
        const auto guard = seen.contrast.figure;
        if (const auto missing = missing_matches(pairs, seen);
            missing && missing->may_explain_verdict) {
            return Answer{TuneOutcome::undecided, "tune-missing-matches",
                          formatted("No gain is confirmed: {}", missing->text),
                          "A lost rank would look like a gain. Match one line that both print.",
                          missing->log};
        }
        if (guard && is_loss_likely(seen, settings.threshold_of(guard))) {
            return Answer{
                TuneOutcome::undecided, "tune-guard-unsettled",
                formatted("The best candidate is {}, but it may break the guard '{}', which is {}",
                          gain, settings.figures[*guard].name,
                          guard_change_text(seen.judged.speedup.value_or(Speedup()))),
                std::string(against_noise)};
        }
    }
    const auto spikes = one_sided_spikes(pairs, main.contrast, settings.metric);
    if (!spikes || !spikes->outweigh_gain) return std::nullopt;
    return Answer{
        TuneOutcome::undecided, "tune-spikes",
        formatted("In most launches the best candidate is {}, but {}", gain, spikes->text),
        "Find what stalls them.", spikes->log};
}

Answer answer_from_pairs(const Testbed& testbed, const Finale& finale) {
    const double threshold = testbed.request.paired.threshold;
    const PairedVerdict& judged = finale.pairs->contrasts.front().judged;
    const std::string pairs = count_of(judged.pairs, "fresh pair");
    if (!judged.speedup || !judged.speedup->high) {
        return {TuneOutcome::undecided, "tune-budget-too-small",
                formatted("A candidate looks faster than your settings, but the budget ended after "
                          "{}, too few to confirm it",
                          pairs),
                larger_budget(testbed)};
    }
    const std::string change = describe_speedup(*judged.speedup);
    if (is_gain(judged, threshold)) {
        const auto& winner = testbed.history.entrants[*finale.winner].candidate;
        return doubt_about_gain(testbed, *finale.pairs)
            .value_or(Answer{
                TuneOutcome::confirmed, "",
                formatted("With {}, the program is {}, confirmed on {}",
                          count_of(changed_factors(winner).size(), "change"), change, pairs)});
    }
    if (*judged.speedup->high < 1 + threshold) {
        return {TuneOutcome::nothing_better, "",
                formatted("Nothing beats your settings by {} {}: on {}, the best other is {}",
                          threshold_text(testbed), among_tried(testbed), pairs, change)};
    }
    return {TuneOutcome::undecided, "tune-inconclusive",
            formatted("No gain is confirmed, nor ruled out: on {} the best candidate is {}, which "
                      "does not settle a gain of {}",
                      pairs, change, threshold_text(testbed)),
            std::string(against_noise)};
}

Answer answer_of(const Testbed& testbed, const Finale& finale) {
    if (testbed.is_out(RunHistory::baseline)) return answer_to_failed_baseline(testbed);
    if (testbed.history.timed(RunHistory::baseline).empty()) {
        return {TuneOutcome::undecided, "tune-budget-too-small",
                "The budget ended before your own settings were timed", larger_budget(testbed)};
    }
    if (finale.unconfirmed) {
        const Answer answer = answer_without_pairs(testbed, finale);
        if (!finale.winner || answer.outcome != TuneOutcome::undecided) return answer;
    }
    return testbed.is_out(*finale.winner) ? answer_to_failed_winner(testbed, *finale.winner)
                                          : answer_from_pairs(testbed, finale);
}

/// That nothing is better rests on the search, whose launches were not paired.
Answer allowing_for_drift(const Testbed& testbed, Answer answer) {
    const bool has_no_gain = answer.outcome == TuneOutcome::no_lead ||
                             (answer.outcome == TuneOutcome::nothing_better && answer.id.empty());
    const double hidden = has_no_gain ? std::expm1(gain_hidden_by_drift(testbed)) : 0;
    if (hidden <= testbed.request.paired.threshold) return answer;
    return {TuneOutcome::no_lead, "tune-drift-hides-gains",
            formatted("Nothing stood out from your settings {}, but the machine's speed changed "
                      "during the search, which could hide a gain of {}",
                      among_tried(testbed), percent_of(hidden, 1)),
            "Search again on a steadier machine, or with a larger `--budget`."};
}

}  // namespace

void give_answer(Tuning& tuning, const Testbed& testbed, const Finale& finale) {
    const Answer answer = allowing_for_drift(testbed, answer_of(testbed, finale));
    tuning.outcome = answer.outcome;
    const bool is_bad_news = answer.outcome == TuneOutcome::baseline_failed ||
                             answer.outcome == TuneOutcome::none_allowed;
    tuning.answer = {answer.id, is_bad_news ? Severity::error : Severity::warning,
                     sentence(answer.message), answer.fix};
    if (!answer.log.empty()) tuning.answer.evidence = {cite({.file = answer.log})};
    const bool has_winner = finale.winner && !testbed.is_out(*finale.winner);
    tuning.lead = has_winner ? finale.winner : std::nullopt;
    tuning.confirmation = has_winner ? finale.pairs : std::nullopt;
    tuning.unpruned = finale.unpruned;
    if (!has_winner && finale.unconfirmed && finale.unconfirmed->entrant != RunHistory::baseline &&
        tuning.is_withheld())
        tuning.lead = finale.unconfirmed->entrant;
}

}  // namespace shmemtune::tune
