#include "experiment/tune/guide.h"

#include <cmath>

#include "stats/quantile.h"

namespace shmemtune::tune {

LeadEstimate::Standing LeadEstimate::standing(double threshold) const {
    if (most_gain < std::log1p(threshold) * (1 - 1e-9)) return Standing::dismissed;
    return gain < std::log1p(threshold) / 2 ? Standing::lost_in_noise : Standing::leads;
}

Guide::Guide(const Testbed& testbed) : testbed_(testbed), space_(testbed.request.space()) {}

Search& Guide::search() {
    const RunHistory& history = testbed_.history;
    // A shift has changed costs that were told.
    if (!search_ || shifts_told_ != history.shifts.size()) {
        shifts_told_ = history.shifts.size();
        search_.emplace(space_, testbed_.request.paired.seed);
        attempts_told_ = 0;
        is_told_out_.clear();
    }
    for (; attempts_told_ < history.attempts.size(); ++attempts_told_) {
        const Attempt& attempt = history.attempts[attempts_told_];
        const Entrant& entrant = history.entrants[attempt.arm];
        if (attempt.value && attempt.stage != RunStage::warm_up && !entrant.out)
            search_->tell(entrant.candidate, std::exp(attempt.log_cost));
    }
    is_told_out_.resize(history.entrants.size());
    for (std::size_t i = 0; i < history.entrants.size(); ++i) {
        if (!history.entrants[i].out || is_told_out_[i]) continue;
        search_->tell(history.entrants[i].candidate, std::nullopt);
        is_told_out_[i] = true;
    }
    return *search_;
}

Conditions Guide::sharing_its_fate(const Candidate& candidate) const {
    const ProgramRequest& request = testbed_.request;
    const bool has_no_build = testbed_.builds.failure_of(candidate).has_value();
    const auto route = testbed_.routes.of_its_kind(candidate);
    const bool has_no_route = !has_no_build && route && route->route == RouteTaken::fell_back;
    Conditions conditions;
    for (std::size_t factor = 0; factor < candidate.size(); ++factor) {
        if (has_no_build && !includes(request.built_factors, factor)) continue;
        Condition same{factor};
        for (std::size_t level = 0; level < space_.factors[factor].levels.size(); ++level) {
            if (level == candidate[factor] ||
                (has_no_route &&
                 proof_key(request.planned, space_.with(candidate, factor, level)) ==
                     proof_key(request.planned, candidate)))
                same.levels.push_back(level);
        }
        if (same.levels.size() < space_.factors[factor].levels.size()) conditions.push_back(same);
    }
    return conditions;
}

std::optional<Candidate> Guide::next(int launches_left) {
    while (auto candidate = search().next(launches_left)) {
        if (!testbed_.why_out(*candidate)) return candidate;
        if (!space_.allows(*candidate)) break;
        space_.forbidden.push_back(sharing_its_fate(*candidate));
        search_.reset();
    }
    return std::nullopt;
}

std::optional<std::size_t> Guide::leader() {
    for (const Candidate& candidate : search().ranking()) {
        const auto entrant = testbed_.find(candidate);
        if (entrant && entrant != RunHistory::baseline && !testbed_.is_out(*entrant))
            return entrant;
    }
    return std::nullopt;
}

LeadEstimate Guide::lead() {
    const auto entrant = leader();
    if (!entrant) return {};
    const RunHistory& history = testbed_.history;
    const std::vector<double> before = history.log_costs(RunHistory::baseline);
    const std::vector<double> after = history.log_costs(*entrant);
    const double doubt = 2 * error_of_difference(noise(), before.size(), after.size());
    const double seen = median_value(before) - median_value(after);
    // With few launches, the model may take a real gain for noise.
    const double gain =
        std::max(believed_gain(space_.baseline(), history.entrants[*entrant].candidate),
                 history.noise().is_known() ? seen - doubt : seen);
    return {*entrant, gain, gain + doubt};
}

double Guide::believed_gain(const Candidate& from, const Candidate& to) {
    return search().belief(from).log_cost - search().belief(to).log_cost;
}

double Guide::noise() {
    const RepeatNoise seen = testbed_.history.noise();
    return seen.is_known() ? seen.deviation : std::max(seen.deviation, search().noise());
}

}  // namespace shmemtune::tune
