#pragma once

#include <array>
#include <vector>

#include "experiment/search/places.h"

namespace shmemtune::tune {

/// Guesses why candidates failed: a level or a bound of one factor, or of two together, where
/// nothing has run. Failures stay out of the model of costs, since the best often lies beside one.
class FailureRules {
public:
    FailureRules(const Places& places, const std::vector<Tally>& tallies);

    [[nodiscard]] double chance_to_run(const Place& place) const;

    struct Range {
        std::size_t factor;
        int low;
        int high;

        [[nodiscard]] bool holds(const Place& place) const {
            return low <= place[factor] && place[factor] <= high;
        }
        auto operator<=>(const Range&) const = default;
    };

    /// A rule on one factor has its range twice.
    using Rule = std::array<Range, 2>;

private:
    /// For each failure, the chance that each rule is its cause.
    std::vector<std::vector<std::pair<Rule, double>>> causes_;
};

}  // namespace shmemtune::tune
