#include "model/search_space.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "helpers/spaces.h"

namespace shmemtune::tune {
namespace {

using test::unordered_factor;

std::set<Candidate> by_trying_every_level(const SearchSpace& space) {
    std::set<Candidate> all{space.baseline()};
    for (std::size_t factor = 0; factor < space.factors.size(); ++factor) {
        for (const Candidate& candidate : std::set(all)) {
            for (std::size_t level = 0; level < space.factors[factor].levels.size(); ++level)
                all.insert(space.with(candidate, factor, level));
        }
    }
    std::erase_if(all, [&](const Candidate& candidate) { return !space.allows(candidate); });
    return all;
}

TEST(SearchSpace, CountsAndListsEachAllowedCandidateOnce) {
    test::expect_property(200, [] {
        const SearchSpace space = test::any_small_space();
        const std::set<Candidate> expected = by_trying_every_level(space);
        RC_ASSERT(space.size() == static_cast<double>(expected.size()));
        RC_ASSERT(space.all_candidates(81) == std::vector(expected.begin(), expected.end()));
    });
}

TEST(SearchSpace, AFactorThatFallsIdleGoesBackAndTakesItsDependantsAlong) {
    const SearchSpace space{
        {unordered_factor(2), unordered_factor(2, {{0, {1}}}), unordered_factor(2, {{1, {1}}})}};
    EXPECT_EQ(space.with({1, 1, 1}, 0, 0), space.baseline());
}

TEST(SearchSpace, AHugeOneIsCountedButNotListed) {
    const SearchSpace space{std::vector(40, unordered_factor(4))};
    EXPECT_EQ(space.size(), std::pow(4.0, 40));
    EXPECT_EQ(space.all_candidates(10000), std::nullopt);
}

}  // namespace
}  // namespace shmemtune::tune
