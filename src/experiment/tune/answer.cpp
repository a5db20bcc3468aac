#include <cmath>

#include "experiment/paired/blind_spots.h"
#include "experiment/paired/ruling.h"
#include "experiment/tune/stages.h"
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

std::size_t others_that_ran(const RunHistory& history) {
    std::size_t count = 0;
    for (std::size_t entrant = 1; entrant < history.entrants.size(); ++entrant)
        count += !history.entrants[entrant].out && !history.timed(entrant).empty() ? 1 : 0;
    return count;
}

std::string best_of_others(const RunHistory& history) {
    const std::size_t count = others_that_ran(history);
    return count == 1 ? "the one other candidate that ran well"
                      : formatted("the best of the {} other candidates that ran well", count);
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
    return formatted("A confirmation takes {} launches, so {} is the least; {} suits this space.",
                     2 * fewest_confirming_pairs,
                     testbed.request.budget.seconds
                         ? formatted("the time for {}", least_confirming_budget)
                         : formatted("`--budget {}`", least_confirming_budget),
                     usual);
}

Answer answer_without_rival(const Testbed& testbed) {
    const std::vector<Entrant>& entrants = testbed.history.entrants;
    const bool was_settled = testbed.ledger.decided(search_end_fact) == name_of(SearchEnd::settled);
    if (std::ranges::none_of(entrants, [](const Entrant& one) { return one.out.has_value(); })) {
        return {TuneOutcome::undecided, "tune-budget-too-small",
                "The budget ended before any other candidate was timed", larger_budget(testbed)};
    }
    return {was_settled ? TuneOutcome::nothing_better : TuneOutcome::undecided, "tune-all-failed",
            was_settled ? "Nothing beats your settings: every other candidate failed"
                        : "Every other candidate that was tried failed",
            "If that is a surprise, read the failures' logs."};
}

Answer answer_without_pairs(const Testbed& testbed, const Finale& finale) {
    const LeadEstimate& lead = *finale.unconfirmed;
    if (lead.entrant == RunHistory::baseline) return answer_without_rival(testbed);
    const LeadEstimate::Standing standing = lead.standing(testbed.request.paired.threshold);
    if (standing == LeadEstimate::Standing::dismissed) {
        return {TuneOutcome::nothing_better, "",
                formatted("Nothing beats your settings: {} gains less than {}, if anything",
                          best_of_others(testbed.history), threshold_text(testbed))};
    }
    if (standing == LeadEstimate::Standing::lost_in_noise) {
        return {TuneOutcome::no_lead, "tune-noise-hides-gains",
                formatted("No candidate stood out from your settings, but at this noise a gain of "
                          "up to {:.2g}% could not be told from none",
                          std::min(99.0, std::expm1(lead.most_gain) * 100)),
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
            formatted("No gain is confirmed: on fresh launches, the search's best {}", why.detail),
            "Another candidate may do. Search again without the values to blame.", why.log};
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
        if (guard && loss_stays_open(seen.judged, settings.threshold_of(guard),
                                     main.judged.speedup->estimate)) {
            return Answer{TuneOutcome::undecided, "tune-guard-unsettled",
                          formatted("The best candidate is {}, but whether it keeps the guard '{}' "
                                    "is open: that went from {} to {}",
                                    gain, settings.figures[*guard].name,
                                    pairs.median_text(0, guard), pairs.median_text(1, guard)),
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
                formatted("Nothing beats your settings by {}: on {}, {} is {}",
                          threshold_text(testbed), pairs, best_of_others(testbed.history), change)};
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
                "The time ran out before your own settings were timed", larger_budget(testbed)};
    }
    if (finale.unconfirmed) {
        const Answer answer = answer_without_pairs(testbed, finale);
        if (!finale.winner || answer.outcome != TuneOutcome::undecided) return answer;
    }
    return testbed.is_out(*finale.winner) ? answer_to_failed_winner(testbed, *finale.winner)
                                          : answer_from_pairs(testbed, finale);
}

}  // namespace

void give_answer(Tuning& tuning, const Testbed& testbed, const Finale& finale) {
    const Answer answer = answer_of(testbed, finale);
    tuning.outcome = answer.outcome;
    tuning.answer = {
        answer.id,
        answer.outcome == TuneOutcome::baseline_failed ? Severity::error : Severity::warning,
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
