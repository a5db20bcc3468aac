#include "experiment/search/search.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "experiment/search/chance.h"
#include "helpers/spaces.h"

namespace shmemtune::tune {
namespace {

using Surface = std::function<std::optional<double>(const Candidate&)>;

std::vector<Candidate> spend(Search& search, int budget, const Surface& surface) {
    std::vector<Candidate> launched;
    for (int left = budget; left > 0; --left) {
        const auto candidate = search.next(left);
        if (!candidate) break;
        search.tell(launched.emplace_back(*candidate), surface(*candidate));
    }
    return launched;
}

/// 12,288 candidates, of which the last two factors are dead.
SearchSpace large_space() {
    using test::doubling_factor;
    return {{doubling_factor(8), doubling_factor(8), doubling_factor(8), doubling_factor(8),
             test::unordered_factor(3)}};
}

double valley(const Candidate& at) {
    const auto squared = [&](std::size_t factor, double best) {
        return std::pow(static_cast<double>(at[factor]) - best, 2);
    };
    return std::exp(0.05 * (squared(0, 2) + squared(1, 6) + squared(2, 3)));
}

TEST(Search, FindsTheOneInFiveHundredWithinFortyLaunches) {
    for (const std::uint32_t seed : {1, 2, 3}) {
        Search search(large_space(), seed);
        spend(search, 40, valley);
        EXPECT_EQ(valley(search.ranking().front()), 1) << seed;
    }
}

TEST(Search, ASeedRepeatsItsLaunches) {
    const auto launches_of = [](std::uint32_t seed) {
        Search search(large_space(), seed);
        return spend(search, 10, valley);
    };
    EXPECT_EQ(launches_of(7), launches_of(7));
    EXPECT_NE(launches_of(7), launches_of(8));
}

TEST(Search, StartsAtTheBaselineAndTriesAllThatIsAllowedButNoFailureTwice) {
    test::expect_property(15, [] {
        const SearchSpace space = test::any_small_space();
        RC_PRE(space.size() <= 12);
        const auto fails = [](const Candidate& at) { return at.back() == 1; };
        Search search(space, test::pick(0, 1000));
        const std::vector<Candidate> launched = spend(search, 1000, [&](const Candidate& at) {
            return fails(at) ? std::nullopt : std::optional(1.0 + static_cast<double>(at[0]));
        });
        RC_ASSERT(launched.front() == space.baseline());
        RC_ASSERT(launched.size() < 1000U);
        const std::vector<Candidate> allowed = *space.all_candidates(12);
        std::set expected(allowed.begin(), allowed.end());
        expected.insert(space.baseline());
        RC_ASSERT(std::set(launched.begin(), launched.end()) == expected);
        for (const Candidate& one : launched)
            RC_ASSERT(!fails(one) || std::ranges::count(launched, one) == 1);
        for (const Candidate& one : search.ranking()) RC_ASSERT(space.allows(one) && !fails(one));
    });
}

TEST(Search, ACandidateThatFailedOnceIsNotRanked) {
    Search search({{test::unordered_factor(2)}}, 1);
    search.tell({0}, 10);
    search.tell({1}, 1);
    search.tell({1}, std::nullopt);
    EXPECT_THAT(search.ranking(), testing::ElementsAre(Candidate{0}));
}

TEST(Search, OneSlowLaunchDoesNotHideTheBest) {
    Search search({{test::unordered_factor(3)}}, 1);
    bool was_disturbed = false;
    spend(search, 30, [&](const Candidate& at) {
        if (at[0] != 2) return 10.0;
        return std::exchange(was_disturbed, true) ? 8.0 : 13.0;
    });
    EXPECT_EQ(search.ranking().front(), Candidate{2});
}

TEST(Search, LearnsTheNoiseAndKeepsItsBestPastTheModelsRoom) {
    Search search(large_space(), 1);
    Chance chance(1);
    for (int launch = 0; launch < 400; ++launch) {
        const Candidate at{chance.below(8), chance.below(8), chance.below(8), 0, 0};
        search.tell(at, valley(at) * std::exp(0.05 * chance.normal()));
    }
    EXPECT_NEAR(search.noise(), 0.05, 0.02);
    EXPECT_GT(search.ranking().size(), 250);
    EXPECT_LT(valley(search.ranking().front()), 1.06);
}

}  // namespace
}  // namespace shmemtune::tune
