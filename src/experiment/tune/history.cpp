#include "experiment/tune/history.h"

#include <cmath>

#include "stats/quantile.h"
#include "support/format.h"

namespace shmemtune::tune {

int RunHistory::launches_in(RunStage stage) const {
    return static_cast<int>(std::ranges::count(attempts, stage, &Attempt::stage));
}

bool RunHistory::has_run_well(std::size_t entrant) const {
    return std::ranges::any_of(entrants[entrant].attempts, [&](std::size_t index) {
        return attempts[index].value.has_value();
    });
}

std::size_t RunHistory::tried(const SearchSpace& space) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < entrants.size(); ++i)
        count +=
            space.allows(entrants[i].candidate) && (entrants[i].out || has_run_well(i)) ? 1 : 0;
    return count;
}

std::vector<const Attempt*> RunHistory::timed(std::size_t entrant,
                                              std::optional<RunStage> stage) const {
    std::vector<const Attempt*> found;
    for (const std::size_t index : entrants[entrant].attempts) {
        const Attempt& attempt = attempts[index];
        if (attempt.value && (stage ? attempt.stage == stage : attempt.stage != RunStage::warm_up))
            found.push_back(&attempt);
    }
    return found;
}

std::vector<double> RunHistory::log_costs(std::size_t entrant,
                                          std::optional<RunStage> stage) const {
    std::vector<double> costs;
    for (const Attempt* attempt : timed(entrant, stage)) costs.push_back(attempt->log_cost);
    return costs;
}

RepeatNoise RunHistory::noise(std::optional<std::size_t> guard,
                              std::optional<std::size_t> leap) const {
    std::vector<double> steps;
    for (const Entrant& entrant : entrants) {
        std::optional<double> last;
        for (const std::size_t index : entrant.attempts) {
            if (!attempts[index].value) continue;
            const double value = guard ? attempts[index].figures[*guard] : attempts[index].log_cost;
            if (last && index != leap)
                steps.push_back(std::abs(guard ? log_change(*last, value) : value - *last));
            last = value;
        }
    }
    if (steps.empty()) return {};
    constexpr double deviations_per_median_step = 1.0483;
    return {deviations_per_median_step * median_value(steps), steps.size()};
}

std::string entrant_name(std::size_t entrant) {
    return entrant == RunHistory::baseline ? "baseline" : formatted("candidate {}", entrant);
}

double error_of_difference(double noise, std::size_t launches, std::size_t other_launches) {
    return noise *
           std::sqrt(1 / static_cast<double>(launches) + 1 / static_cast<double>(other_launches));
}

}  // namespace shmemtune::tune
