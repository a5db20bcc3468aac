#include "experiment/tune/stage_plan.h"

#include <algorithm>

#include "stats/paired_verdict.h"

namespace shmemtune::tune {
namespace {

constexpr int least_budget_with_warm_up = 24;
constexpr int usual_pairs = 13;  // Past the second look.
constexpr int most_usual_search = 150;
constexpr int most_launches_by_time = 2000;

/// Nine pairs are the fewest that outlast one stray launch.
int reserved_pairs(int launches) {
    if (launches < least_confirming_budget) return 0;
    if (launches < 50) return std::max(fewest_confirming_pairs, 4 + launches / 10);
    return std::clamp(launches / 9, 9, static_cast<int>(most_pairs));
}

}  // namespace

StagePlanner::StagePlanner(const SearchSpace& space) {
    double other_levels = 0;
    for (const Factor& factor : space.factors) {
        factors_ += factor.levels.size() > 1 ? 1 : 0;
        other_levels += static_cast<double>(factor.levels.size() - 1);
    }
    wanted_search_ = static_cast<int>(
        std::min({3 * space.size(), 12 + 2 * other_levels, double{most_usual_search}}));
}

StagePlan StagePlanner::plan(int launches) const {
    StagePlan plan{.baseline = launches < least_budget_with_warm_up ? 1 : 2,
                   .pairs = reserved_pairs(launches)};
    if (factors_ > 1 && plan.pairs > 0)
        plan.ablation = std::min(2 * factors_ + 2, (launches - 2 * fewest_confirming_pairs) / 6);
    if (plan.pairs > 0) {
        const int spare = launches - plan.baseline - plan.ablation - wanted_search_;
        plan.pairs = std::clamp(spare / 2, plan.pairs, std::max(plan.pairs, usual_pairs));
    }
    plan.search = std::max(0, launches - plan.total());
    return plan;
}

int StagePlanner::launches_of(const Budget& budget) const {
    if (budget.launches) return *budget.launches;
    if (budget.seconds) return most_launches_by_time;
    int launches = least_confirming_budget;
    while (plan(launches).search < wanted_search_ || plan(launches).pairs < usual_pairs) ++launches;
    return launches;
}

int StagePlanner::affordable(int spent, int most, double seconds, const Pace& pace) const {
    const auto fits = [&](int launches) {
        const int repeats = std::min(launches - spent, 2 * plan(launches).pairs);
        return repeats * pace.repeat + (launches - spent - repeats) * pace.new_candidate <= seconds;
    };
    // Where builds are slow, a budget that confirms can take less time than a smaller one.
    const bool can_confirm = most >= least_confirming_budget && fits(least_confirming_budget);
    int low = can_confirm ? std::max(spent, least_confirming_budget) : spent;
    for (int high = most; low < high;) {
        const int middle = (low + high + 1) / 2;
        if (fits(middle)) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

}  // namespace shmemtune::tune
