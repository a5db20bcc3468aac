#pragma once

#include "experiment/tune/budget.h"
#include "model/search_space.h"

/// How one budget is shared among the stages.
namespace shmemtune::tune {

inline constexpr int fewest_confirming_pairs = 6;

/// The baseline, one other candidate, and the pairs.
inline constexpr int least_confirming_budget = 2 + 2 * fewest_confirming_pairs;

/// What the search leaves unspent is open to the later stages, which take only what they need.
struct StagePlan {
    int baseline = 0;
    int search = 0;
    int ablation = 0;
    int pairs = 0;  ///< 0 if the budget can confirm nothing.

    [[nodiscard]] int total() const { return baseline + search + ablation + 2 * pairs; }
};

class StagePlanner {
public:
    explicit StagePlanner(const SearchSpace& space);

    [[nodiscard]] StagePlan plan(int launches) const;

    /// The stated launches; else enough for the space, or a mere ceiling if a time is stated.
    [[nodiscard]] int launches_of(const Budget& budget) const;

    /// In seconds.
    struct Pace {
        double new_candidate = 0;
        double repeat = 0;
    };

    /// The largest budget, up to `most`, whose launches after the first `spent` fit the time.
    [[nodiscard]] int affordable(int spent, int most, double seconds, const Pace& pace) const;

private:
    int factors_ = 0;
    int wanted_search_ = 0;
};

}  // namespace shmemtune::tune
