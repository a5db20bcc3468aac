#include "experiment/search/climb.h"

#include <algorithm>
#include <set>

namespace shmemtune::tune {

std::optional<Candidate> random_candidate(const SearchSpace& space, Chance& chance) {
    constexpr int most_draws = 1000;
    for (int draw = 0; draw < most_draws; ++draw) {
        Candidate candidate;
        for (const Factor& factor : space.factors)
            candidate.push_back(chance.below(factor.levels.size()));
        candidate = space.settled(std::move(candidate));
        if (space.allows(candidate)) return candidate;
    }
    return std::nullopt;
}

Scored climb(const SearchSpace& space, const std::vector<Candidate>& starts, std::size_t effort,
             const std::function<double(const Candidate&)>& score, Chance& chance) {
    constexpr std::size_t kept = 8;
    std::vector<Scored> best;
    std::set<Candidate> tried;
    const auto consider = [&](const Candidate& candidate) {
        if (!space.allows(candidate) || !tried.insert(candidate).second) return;
        const Scored scored{candidate, score(candidate)};
        best.insert(std::ranges::upper_bound(best, scored.score, std::greater(), &Scored::score),
                    scored);
        if (best.size() > kept) best.pop_back();
    };
    const auto near = [&](Candidate candidate) {
        do {
            const std::size_t factor = chance.below(space.factors.size());
            candidate[factor] = chance.below(space.factors[factor].levels.size());
        } while (chance.below(3) == 0);
        return space.settled(std::move(candidate));
    };

    for (const Candidate& start : starts) consider(start);
    if (const auto all = space.all_candidates(effort)) {
        for (const Candidate& candidate : *all) consider(candidate);
    } else {
        for (std::size_t i = 0; i < effort / 5; ++i) {
            if (const auto candidate = random_candidate(space, chance)) consider(*candidate);
            if (!starts.empty()) consider(near(starts[chance.below(starts.size())]));
        }
        for (std::size_t i = 0; i < 2 * effort && tried.size() < effort && !best.empty(); ++i)
            consider(near(best[chance.below(1 + chance.below(best.size()))].candidate));
    }
    return best.empty() ? Scored() : best.front();
}

}  // namespace shmemtune::tune
