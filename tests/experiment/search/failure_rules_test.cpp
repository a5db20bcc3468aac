#include "experiment/search/failure_rules.h"

#include <gmock/gmock.h>

#include "helpers/spaces.h"

namespace shmemtune::tune {
namespace {

double chance_to_run(const Candidate& candidate, const std::vector<Candidate>& ran,
                     const std::vector<Candidate>& failed) {
    const SearchSpace space{
        {test::doubling_factor(6), test::doubling_factor(6), test::unordered_factor(3)}};
    const Places places(space);
    std::vector<Tally> tallies;
    tallies.reserve(ran.size() + failed.size());
    for (const Candidate& one : ran) tallies.push_back({one, places.of(one), {0.0}});
    for (const Candidate& one : failed) tallies.push_back({one, places.of(one), {}, true});
    return FailureRules(places, tallies).chance_to_run(places.of(candidate));
}

TEST(FailureRules, ALevelThatFailuresShareIsBlamed) {
    const std::vector<Candidate> ran{{0, 0, 0}, {5, 5, 1}};
    const std::vector<Candidate> failed{{0, 5, 2}, {5, 0, 2}};
    EXPECT_LT(chance_to_run({2, 2, 2}, ran, failed), 0.1);
    EXPECT_GT(chance_to_run({2, 2, 1}, ran, failed), 0.9);
}

TEST(FailureRules, TwoValuesMayBeTooMuchOnlyTogether) {
    const std::vector<Candidate> ran{{5, 2, 0}, {2, 5, 1}, {3, 3, 2}};
    const std::vector<Candidate> failed{{4, 4, 0}, {4, 5, 1}, {5, 4, 2}};
    EXPECT_LT(chance_to_run({5, 5, 0}, ran, failed), 0.1);
    EXPECT_GT(chance_to_run({5, 1, 1}, ran, failed), 0.7);
}

TEST(FailureRules, NoRuleCoversWhatHasRun) {
    EXPECT_EQ(chance_to_run({5, 5, 2}, {{5, 5, 2}}, {{4, 4, 2}, {3, 5, 2}}), 1);
}

}  // namespace
}  // namespace shmemtune::tune
