#include "experiment/tune/drift.h"
#include "experiment/tune/figures.h"
#include "experiment/tune/guards.h"
#include "experiment/tune/rounds.h"
#include "experiment/tune/stages.h"
#include "support/format.h"

namespace shmemtune::tune {
namespace {

constexpr auto unconfirmed_fact = "the unconfirmed lead";
constexpr int pairs_at_first_look = 8;
constexpr int pairs_at_second_look = 12;

bool is_worth_confirming(const Testbed& testbed, const LeadEstimate& lead) {
    const SearchSpace& space = testbed.request.space();
    if (lead.entrant == RunHistory::baseline) return false;
    return !space.allows(space.baseline()) ||
           lead.standing(testbed.request.paired.threshold) == LeadEstimate::Standing::leads;
}

RoundTerms confirmation_terms(const Testbed& testbed, std::size_t winner) {
    RoundTerms terms{{RunHistory::baseline, winner},
                     testbed.history.attempts.size(),
                     std::min(testbed.repeats_left(), 3 * static_cast<int>(most_pairs))};
    const int pairs = terms.launches / 2;
    if (pairs <= pairs_at_first_look) terms.fixed_pairs = pairs;
    // Ending at a look would waste the level of the looks after it.
    if (pairs == pairs_at_second_look) terms.launches = 2 * (pairs - 1);
    return terms;
}

void store_choice(Testbed& testbed, Guide& guide, const std::string& name, std::size_t leader,
                  std::size_t winner) {
    const Candidate candidate = testbed.history.entrants[winner].candidate;
    std::vector<double> beliefs{static_cast<double>(leader)};
    for (const std::size_t factor : changed_factors(candidate))
        beliefs.push_back(
            guide.believed_gain(testbed.request.space().with(candidate, factor, 0), candidate));
    testbed.ledger.decide_numbers(formatted("beliefs about {}", entrant_name(winner)), beliefs);
    confirmation_terms(testbed, winner).store(testbed.ledger, name);
}

/// The pruned one, or the leader if only that is proved and no launch is left for the other.
std::size_t proved_winner(Testbed& testbed, std::size_t leader, std::size_t pruned) {
    const auto candidate = [&](std::size_t entrant) {
        return testbed.history.entrants[entrant].candidate;
    };
    if (testbed.repeats_left() <= 2 * fewest_confirming_pairs) {
        if (testbed.routes.of_itself(candidate(pruned)) ||
            !needs_proof(testbed.request.planned, candidate(pruned)))
            return pruned;
        if (testbed.routes.of_itself(candidate(leader))) return leader;
    }
    prove_itself(testbed, pruned);
    return pruned;
}

/// Stores either the terms of a confirmation, or why there is none.
void choose_winner(Testbed& testbed, Guide& guide, const std::string& name, bool may_confirm) {
    if (!testbed.ledger.is_live()) throw RunBroken("the run is unfinished");
    const auto has_room = [&] { return testbed.repeats_left() >= 2 * fewest_confirming_pairs; };
    // A winner that falls back, or breaks a guard, would waste all of the pairs.
    const auto room_to_vet = [&] { return testbed.repeats_left() - 2 * fewest_confirming_pairs; };
    const auto step = step_in_baseline(testbed);
    if (may_confirm && can_follow_speed(testbed) &&
        (testbed.is_baseline_from_before_break() || (step && step->is_clear)))
        follow_speed(testbed);
    for (bool may_retime = may_confirm; !testbed.is_out(RunHistory::baseline);) {
        const LeadEstimate lead = guide.lead();
        const bool leads = is_worth_confirming(testbed, lead);
        // The baseline may have been timed on a machine that was faster, or that still worked.
        if (!leads && std::exchange(may_retime, false)) {
            follow_speed(testbed);
            continue;
        }
        if (!may_confirm || !has_room() || !leads) {
            return testbed.ledger.decide_numbers(
                unconfirmed_fact, {static_cast<double>(lead.entrant), lead.gain, lead.most_gain});
        }
        if (!vet(testbed, lead.entrant, RunStage::search, room_to_vet())) continue;
        const std::size_t winner = proved_winner(
            testbed, lead.entrant, without_idle_changes(testbed, guide, lead.entrant));
        if (vet(testbed, winner, RunStage::ablation, room_to_vet()) && has_room())
            return store_choice(testbed, guide, name, lead.entrant, winner);
    }
}

const ContrastResult* lost_guard(const PairedResult& pairs, const PairedSettings& settings) {
    for (const ContrastResult& seen : pairs.contrasts) {
        const auto guard = seen.contrast.figure;
        if (guard && is_loss(seen.judged, settings.threshold_of(guard))) return &seen;
    }
    return nullptr;
}

void play_confirmation(Testbed& testbed, const std::string& name, Finale& finale) {
    const PairedSettings& settings = testbed.request.paired;
    std::vector<Contrast> contrasts{{.baseline = 0, .candidate = 1, .seeks_whole_gain = true}};
    for (std::size_t guard = 0; guard < settings.figures.size(); ++guard)
        contrasts.push_back({0, 1, guard, true});
    finale.pairs = play_rounds(testbed, RunStage::confirmation, name, contrasts,
                               [&](const PairedResult& so_far) {
                                   const PairedVerdict& main = so_far.contrasts.front().judged;
                                   return lost_guard(so_far, settings) != nullptr ||
                                          (main.pairs > 0 && !is_gain(main, settings.threshold));
                               });
    if (const ContrastResult* lost = lost_guard(*finale.pairs, settings)) {
        const auto guard = lost->contrast.figure;
        testbed.eliminate(*finale.winner,
                          {LossCause::guard,
                           formatted("made the guard '{}' {}", settings.figures[*guard].name,
                                     guard_change_text(*lost->judged.speedup)),
                           testbed.history.timed(*finale.winner).back()->log});
    }
}

}  // namespace

void confirm_winner(Testbed& testbed, Guide& guide, Finale& finale) {
    const Ledger& ledger = testbed.ledger;
    const std::vector<Entrant>& entrants = testbed.history.entrants;
    for (int number = 1;; ++number) {
        const std::string name = formatted("confirmation {}", number);
        if (!ledger.decided(name) && !ledger.decided(unconfirmed_fact)) {
            if (testbed.is_out(RunHistory::baseline) || ledger.decided(worth_rounds_fact) ||
                (finale.winner && !testbed.is_out(*finale.winner)))
                return;
            // Each verdict is a chance of a false gain, and the first has used up what is allowed.
            choose_winner(testbed, guide, name,
                          !finale.pairs || std::ssize(finale.pairs->contrasts.front().gains) <
                                               fewest_confirming_pairs);
        }
        const auto terms = RoundTerms::stored(testbed, name);
        if (!terms) break;
        finale = {.winner = terms->entrants[1]};
        const std::size_t changes = changed_factors(entrants[*finale.winner].candidate).size();
        const auto beliefs = ledger.numbers(
            formatted("beliefs about {}", entrant_name(*finale.winner)), 1 + changes);
        if (beliefs.empty()) ledger.refuse_damage();
        finale.unpruned = entrants[ledger.index_below(beliefs[0], entrants.size())].candidate;
        finale.believed_worths.assign(beliefs.begin() + 1, beliefs.end());
        play_confirmation(testbed, name, finale);
    }
    const std::vector<double> lead = ledger.numbers(unconfirmed_fact, 3);
    if (lead.empty()) return;  // The baseline is out.
    finale.unconfirmed = {ledger.index_below(lead[0], entrants.size()), lead[1], lead[2]};
}

}  // namespace shmemtune::tune
