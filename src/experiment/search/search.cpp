#include "experiment/search/search.h"

#include <map>
#include <utility>

#include "experiment/search/climb.h"
#include "experiment/search/cost_model.h"
#include "experiment/search/failure_rules.h"
#include "stats/quantile.h"

namespace shmemtune::tune {
namespace {

constexpr std::size_t finalists = 8;
constexpr double negligible_gain = 1e-4;
/// Deviations that are added to a cost in ranking, so that one lucky launch does not lead.
constexpr double caution = 0.4;
constexpr double share_for_racing = 0.1;
constexpr std::size_t most_forecasts = 500;

double likeness(const Place& left, const Place& right) {
    double shared = 0;
    for (std::size_t i = 0; i < left.size(); ++i)
        shared += std::max(0.0, 1 - 2.0 * distance_between(left[i], right[i]) / ordered_span);
    return shared;
}

}  // namespace

struct Search::State {
    State(SearchSpace searched, std::uint32_t seed)
        : space(std::move(searched)), places(space), model(places), chance(seed) {}

    /// Brings the model and the ranking up to date.
    void learn() {
        if (news == 0 || !has_cost) return;
        model.refit(tallies, std::exchange(news, 0), chance);
        std::vector<std::pair<double, std::size_t>> scores;
        for (const std::size_t index : model.fitted()) {
            if (tallies[index].is_barred) continue;
            const Belief belief = model.belief(tallies[index].place);
            scores.emplace_back(belief.log_cost + caution * belief.deviation, index);
        }
        std::ranges::sort(scores);
        ranked.clear();
        for (const auto& [score, index] : scores) ranked.push_back(tallies[index].candidate);
    }

    [[nodiscard]] std::size_t launches_of(const Candidate& candidate) const {
        return tallies[index_of.at(candidate)].log_costs.size();
    }

    /// While the model has nothing to go on: a new candidate, unlike those so far.
    std::optional<Candidate> explore(const FailureRules& failures) {
        const auto novelty = [&](const Candidate& candidate) {
            if (index_of.contains(candidate)) return -1.0;
            const Place place = places.of(candidate);
            double crowding = 0;
            for (const Tally& tally : tallies)
                crowding += std::pow(likeness(place, tally.place), 2);
            return failures.chance_to_run(place) / (1 + crowding) * (1 + 1e-3 * chance.uniform());
        };
        // The best of many would always be a corner.
        for (const std::size_t effort : {12, 10000}) {
            const Scored best = climb(space, {}, effort, novelty, chance);
            if (best.score >= 0) return best.candidate;
        }
        return std::nullopt;
    }

    /// The leader or the finalist of which another launch would tell most.
    [[nodiscard]] Scored race() const {
        Scored closest;
        for (std::size_t i = 1; i < std::min(ranked.size(), finalists); ++i) {
            const double promise = model.promise(places.of(ranked[i]));
            if (promise > closest.score) closest = {ranked[i], promise};
        }
        if (closest.score >= 0 && launches_of(ranked.front()) < launches_of(closest.candidate))
            closest.candidate = ranked.front();
        return closest;
    }

    /// One slow launch may have hidden the best.
    [[nodiscard]] std::optional<Candidate> seen_only_once() const {
        for (const Candidate& candidate : ranked) {
            if (launches_of(candidate) == 1) return candidate;
        }
        return std::nullopt;
    }

    Scored most_promising(const FailureRules& failures) {
        const std::vector<Candidate> starts(
            ranked.begin(), ranked.begin() + std::min<std::ptrdiff_t>(std::ssize(ranked), 3));
        const auto promise = [&](const Candidate& candidate) {
            if (index_of.contains(candidate)) return -1.0;
            const Place place = places.of(candidate);
            return model.promise(place) * std::pow(failures.chance_to_run(place), 1.5);
        };
        return climb(space, starts, std::min(model.affordable_forecasts(), most_forecasts), promise,
                     chance);
    }

    SearchSpace space;
    Places places;
    CostModel model;
    Chance chance;
    std::vector<Tally> tallies;
    std::map<Candidate, std::size_t> index_of;
    std::vector<Candidate> ranked;  ///< Of those that the model is fitted to.
    int launches = 0;
    int news = 0;
    bool has_cost = false;
};

Search::Search(SearchSpace space, std::uint32_t seed)
    : state_(std::make_unique<State>(std::move(space), seed)) {}
Search::Search(Search&&) noexcept = default;
Search::~Search() = default;

void Search::tell(const Candidate& candidate, std::optional<double> cost) {
    State& state = *state_;
    const auto [entry, is_new] = state.index_of.try_emplace(candidate, state.tallies.size());
    if (is_new) state.tallies.push_back({candidate, state.places.of(candidate)});
    Tally& tally = state.tallies[entry->second];
    if (cost) tally.log_costs.push_back(std::log(*cost));
    tally.is_barred |= !cost || !state.space.allows(candidate);
    state.has_cost |= cost.has_value();
    ++state.launches;
    ++state.news;
}

std::optional<Candidate> Search::next(int launches_left) {
    State& state = *state_;
    if (!state.index_of.contains(state.space.baseline())) return state.space.baseline();
    state.learn();
    const FailureRules failures(state.places, state.tallies);
    if (state.ranked.size() < 2) {
        if (auto far = state.explore(failures)) return far;
    }
    if (state.ranked.empty()) return std::nullopt;
    state.model.set_leader(state.places.of(state.ranked.front()));
    const Scored again = state.race();
    const bool is_close = again.score >= negligible_gain;
    if (is_close && launches_left <= share_for_racing * (state.launches + launches_left))
        return again.candidate;
    const Scored fresh = state.most_promising(failures);
    if (is_close && again.score > fresh.score) return again.candidate;
    if (fresh.score >= 0) return fresh.candidate;
    const std::optional<Candidate> overlooked = state.explore(failures);
    return overlooked ? overlooked : state.seen_only_once();
}

std::vector<Candidate> Search::ranking() {
    State& state = *state_;
    state.learn();
    std::vector<bool> is_fitted(state.tallies.size());
    for (const std::size_t index : state.model.fitted()) is_fitted[index] = true;
    std::vector<std::pair<double, std::size_t>> others;
    for (std::size_t i = 0; i < state.tallies.size(); ++i) {
        if (!is_fitted[i] && !state.tallies[i].is_barred)
            others.emplace_back(median_value(state.tallies[i].log_costs), i);
    }
    std::ranges::sort(others);
    std::vector<Candidate> ranking = state.ranked;
    for (const auto& [cost, index] : others) ranking.push_back(state.tallies[index].candidate);
    return ranking;
}

Belief Search::belief(const Candidate& candidate) {
    state_->learn();
    return state_->model.belief(state_->places.of(candidate));
}

double Search::noise() {
    state_->learn();
    return state_->model.noise();
}

}  // namespace shmemtune::tune
