#include <cmath>
#include <ranges>

#include "experiment/tune/drift.h"
#include "experiment/tune/guards.h"
#include "experiment/tune/stages.h"
#include "stats/quantile.h"

namespace shmemtune::tune {
namespace {

/// A route that the search keeps coming back to is proved, so that it is not searched in vain.
constexpr int launches_before_proof = 3;
/// So many slow launches in a row may be the machine's doing. It doubles each time that is checked.
constexpr int first_suspicious_streak = 8;

void measure_baseline(Testbed& testbed) {
    const RunHistory& history = testbed.history;
    if (history.attempts.empty()) {
        // With a time to keep, the first launch shows how many there will be.
        const bool warms_up = testbed.plan().baseline > 1 && !testbed.request.budget.seconds;
        testbed.launch(RunHistory::baseline, warms_up ? RunStage::warm_up : RunStage::baseline);
    }
    while (!testbed.is_out(RunHistory::baseline) &&
           (history.timed(RunHistory::baseline).empty() ||
            history.launches() < testbed.plan().baseline) &&
           testbed.launch(RunHistory::baseline, RunStage::baseline))
        continue;
}

int launches_beyond_least_confirmation(const Testbed& testbed) {
    return testbed.repeats_left() - 2 * fewest_confirming_pairs -
           testbed.routes.launches_for_proof();
}

int search_launches_left(const Testbed& testbed) {
    const StagePlan plan = testbed.plan();
    const int left =
        std::min(testbed.repeats_left(), plan.baseline + plan.search - testbed.history.launches());
    if (plan.pairs == 0 || testbed.history.entrants.size() == 1) return left;
    return std::min(left, launches_beyond_least_confirmation(testbed));
}

/// The last timed launches that were all slower than the baseline, which is none of them.
int slow_streak(const Testbed& testbed) {
    const RunHistory& history = testbed.history;
    const double slow = median_value(history.log_costs(RunHistory::baseline)) +
                        std::log1p(testbed.request.paired.threshold);
    int streak = 0;
    for (const Attempt& attempt : history.attempts | std::views::reverse) {
        if (attempt.arm == RunHistory::baseline || (attempt.value && attempt.log_cost <= slow))
            break;
        streak += attempt.value ? 1 : 0;
    }
    return streak;
}

/// A budget with no pairs has no other launch with which to check that nothing leads.
bool is_last_launch_owed_to_baseline(const Testbed& testbed, Guide& guide) {
    const RunHistory& history = testbed.history;
    return testbed.repeats_left() == 1 &&
           history.attempts.size() > history.entrants[RunHistory::baseline].attempts.back() + 2 &&
           guide.lead().standing(testbed.request.paired.threshold) != LeadEstimate::Standing::leads;
}

void prove_route(Testbed& testbed, std::size_t entrant, int spare) {
    if (spare > 0 && !testbed.is_out(entrant) &&
        !testbed.routes.of_its_kind(testbed.history.entrants[entrant].candidate))
        testbed.launch(entrant, RunStage::proof);
}

/// Only for such a one is a doubt about its guards worth a launch.
bool is_fastest(const Testbed& testbed, std::size_t entrant) {
    const RunHistory& history = testbed.history;
    const std::vector<double> own = history.log_costs(entrant);
    if (own.empty()) return false;
    const double cost = median_value(own);
    for (std::size_t other = 0; other < history.entrants.size(); ++other) {
        const std::vector<double> costs = history.log_costs(other);
        if (!costs.empty() && !history.entrants[other].out && median_value(costs) < cost)
            return false;
    }
    return true;
}

/// The search is content with any of several equals, but an answer must also rule out a gain.
std::optional<Candidate> launch_against_doubt(const Testbed& testbed, Guide& guide) {
    const LeadEstimate lead = guide.lead();
    if (lead.standing(testbed.request.paired.threshold) != LeadEstimate::Standing::lost_in_noise)
        return std::nullopt;
    const RunHistory& history = testbed.history;
    const bool is_its_turn =
        history.timed(lead.entrant).size() < history.timed(RunHistory::baseline).size();
    return history.entrants[is_its_turn ? lead.entrant : RunHistory::baseline].candidate;
}

SearchEnd search_candidates(Testbed& testbed, Guide& guide) {
    const ProgramRequest& request = testbed.request;
    std::map<std::string, int> launches_by_route;
    int suspicious_streak = first_suspicious_streak;
    while (!testbed.is_out(RunHistory::baseline)) {
        const int left = search_launches_left(testbed);
        if (left <= 0 || is_last_launch_owed_to_baseline(testbed, guide)) break;
        if (slow_streak(testbed) >= suspicious_streak && can_follow_speed(testbed)) {
            suspicious_streak *= 2;
            follow_speed(testbed);
            continue;
        }
        if (testbed.builds.failures() >= testbed.plan().total()) return SearchEnd::builds;
        auto candidate = guide.next(left);
        if (!candidate) candidate = launch_against_doubt(testbed, guide);
        if (!candidate) return SearchEnd::settled;
        const std::size_t entrant = testbed.enter(*candidate);
        if (!testbed.launch(entrant, RunStage::search)) {
            if (testbed.is_out(entrant)) continue;
            break;
        }
        if (!testbed.routes.of_its_kind(*candidate) &&
            ++launches_by_route[proof_key(request.planned, *candidate)] >= launches_before_proof)
            prove_route(testbed, entrant, left - 1);
        if (request.paired.figures.empty()) continue;
        screen_guards(testbed, entrant, RunStage::search,
                      is_fastest(testbed, entrant) ? search_launches_left(testbed) : 0);
    }
    return SearchEnd::budget;
}

}  // namespace

void explore(Testbed& testbed, Guide& guide) {
    if (testbed.ledger.decided(search_end_fact)) return;
    if (!testbed.ledger.is_live()) throw RunBroken("the run is unfinished");
    measure_baseline(testbed);
    SearchEnd end = SearchEnd::budget;
    if (!testbed.history.timed(RunHistory::baseline).empty()) {
        if (testbed.is_baseline_from_before_break() && can_follow_speed(testbed))
            follow_speed(testbed);
        if (search_launches_left(testbed) > 2) prove_itself(testbed, RunHistory::baseline);
        end = search_candidates(testbed, guide);
    }
    testbed.ledger.decide(search_end_fact, std::string(name_of(end)));
}

void prove_itself(Testbed& testbed, std::size_t entrant) {
    if (!testbed.is_out(entrant) &&
        !testbed.routes.of_itself(testbed.history.entrants[entrant].candidate))
        testbed.launch(entrant, RunStage::proof);
}

bool vet(Testbed& testbed, std::size_t entrant, RunStage stage, int spare) {
    const int before = testbed.history.launches();
    prove_route(testbed, entrant, spare);
    screen_guards(testbed, entrant, stage, spare - (testbed.history.launches() - before));
    return !testbed.is_out(entrant);
}

int spare_launches(const Testbed& testbed) {
    const StagePlan plan = testbed.plan();
    const int left = std::min(plan.total() - testbed.history.launches(), testbed.repeats_left());
    return std::min(left - 2 * plan.pairs, launches_beyond_least_confirmation(testbed));
}

}  // namespace shmemtune::tune
