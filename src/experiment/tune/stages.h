#pragma once

#include "experiment/tune/guide.h"
#include "experiment/tune/tuning.h"

/// The stages that spend launches. Each goes on from the history, so a resumed run enters at the
/// first that has not stored its decision. Each throws RunBroken.
namespace shmemtune::tune {

/// The baseline, then the search.
void explore(Testbed& testbed, Guide& guide);

/// One untimed launch, unless its own launches show its route, or it asks for none that could fail.
void prove_itself(Testbed& testbed, std::size_t entrant);

/// Proves the entrant's kind of route and screens its guards, if `spare` launches allow. False if
/// it is out.
bool vet(Testbed& testbed, std::size_t entrant, RunStage stage, int spare);

/// Launches that leave the confirmation its pairs.
int spare_launches(const Testbed& testbed);

/// The entrant without the changes that contribute nothing. That, or the entrant, may be out now.
std::size_t without_idle_changes(Testbed& testbed, Guide& guide, std::size_t entrant);

/// The last confirmation, and the lead for which there was none.
struct Finale {
    std::optional<std::size_t> winner;
    std::optional<PairedResult> pairs;
    Candidate unpruned;
    std::vector<double> believed_worths;  ///< Of the winner's changes, as logarithms.
    std::optional<LeadEstimate> unconfirmed;
};

/// Picks one winner and confirms it. Another follows only if it fails before its first verdict.
void confirm_winner(Testbed& testbed, Guide& guide, Finale& finale);

/// It launches more only where the launches so far leave a worth in doubt.
std::vector<ChangeWorth> measure_worths(Testbed& testbed, const Finale& finale);

/// Fills in the outcome and the answer. It launches nothing.
void give_answer(Tuning& tuning, const Testbed& testbed, const Finale& finale);

/// What the reader of that answer should also know.
Findings caveats_of(const Tuning& tuning, const Testbed& testbed);

inline constexpr auto search_end_fact = "the search ended for";
inline constexpr auto worth_rounds_fact = "rounds of worth";

}  // namespace shmemtune::tune
