#include "experiment/tune/drift.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "stats/quantile.h"
#include "support/format.h"

namespace shmemtune::tune {
namespace {

constexpr int launches_of_least_confirmation = 2 * fewest_confirming_pairs;

/// What to add to the costs of some attempts. Between two of them it changes evenly.
using Corrections = std::map<std::size_t, double>;

std::string shift_fact(std::size_t number) {
    return formatted("shift of speed {}", number);
}

/// How many of the costs go before the cut that parts their means best. There must be two.
std::size_t best_cut(const std::vector<double>& costs) {
    const double count = static_cast<double>(costs.size());
    const double mean = std::accumulate(costs.begin(), costs.end(), 0.0) / count;
    std::pair<double, std::size_t> best{0, 1};
    double excess = 0;
    for (std::size_t cut = 1; cut < costs.size(); ++cut) {
        excess += costs[cut - 1] - mean;
        const double before = static_cast<double>(cut);
        best = std::max(best, {excess * excess / (before * (count - before)), cut});
    }
    return best.second;
}

/// A stretch of the history in which the correction changes, with the attempts that could show how.
struct OpenStretch {
    double low = 0;
    double high = 0;
    std::vector<std::size_t> attempts;
};

OpenStretch widest_stretch(const Testbed& testbed, const Corrections& known) {
    OpenStretch widest;
    for (auto from = known.begin(), to = std::next(from); to != known.end(); from = to++) {
        OpenStretch stretch{std::min(from->second, to->second), std::max(from->second, to->second)};
        if (stretch.high - stretch.low <= widest.high - widest.low) continue;
        for (std::size_t i = from->first + 1; i < to->first; ++i) {
            const Attempt& attempt = testbed.history.attempts[i];
            if (attempt.value && !testbed.history.entrants[attempt.arm].out)
                stretch.attempts.push_back(i);
        }
        if (!stretch.attempts.empty()) widest = std::move(stretch);
    }
    return widest;
}

/// A break is the likeliest place of a step. Without one, it halves the stretch.
std::size_t most_telling(const RunHistory& history, const OpenStretch& stretch, bool is_first) {
    const int sitting = history.attempts.back().output.sitting;
    std::size_t chosen = stretch.attempts[stretch.attempts.size() / 2];
    for (const std::size_t index : stretch.attempts) {
        if (is_first && history.attempts[index].output.sitting < sitting) chosen = index;
    }
    return chosen;
}

Corrections locate_step(Testbed& testbed, const SpeedStep& step) {
    const RunHistory& history = testbed.history;
    const double error = error_of_difference(history.noise({}, step.first_after).deviation, 1, 1);
    const int kept = testbed.repeats_left() >= launches_of_least_confirmation
                         ? launches_of_least_confirmation
                         : 0;
    Corrections known{{step.last_before, step.size}, {step.first_after, 0}};
    const int most_launches =
        static_cast<int>(std::bit_width(step.first_after - step.last_before)) + 1;
    for (int i = 0; i < most_launches && testbed.repeats_left() > kept; ++i) {
        const OpenStretch stretch = widest_stretch(testbed, known);
        if (stretch.high - stretch.low <= std::log1p(testbed.request.paired.threshold)) break;
        const std::size_t earlier = most_telling(history, stretch, i == 0);
        const std::size_t again = history.attempts.size();
        if (!testbed.launch(history.attempts[earlier].arm, RunStage::control)) break;
        if (!history.attempts[again].value) continue;
        const double seen =
            std::clamp(history.attempts[again].log_cost - history.attempts[earlier].log_cost,
                       stretch.low, stretch.high);
        const double nearest =
            seen < std::midpoint(stretch.low, stretch.high) ? stretch.low : stretch.high;
        known[earlier] = std::abs(seen - nearest) <= 2.5 * error ? nearest : seen;
    }
    return known;
}

void correct_costs(RunHistory& history, const Corrections& known) {
    for (std::size_t i = 0; i < known.rbegin()->first; ++i) {
        const auto to = known.upper_bound(i);
        const auto from = to == known.begin() ? to : std::prev(to);
        const double share = from == to ? 0
                                        : static_cast<double>(i - from->first) /
                                              static_cast<double>(to->first - from->first);
        history.attempts[i].log_cost += std::lerp(from->second, to->second, share);
    }
}

}  // namespace

std::optional<SpeedStep> step_in_baseline(const Testbed& testbed) {
    const RunHistory& history = testbed.history;
    const std::vector<double> costs = history.log_costs(RunHistory::baseline);
    if (costs.size() < 2) return std::nullopt;
    const std::size_t cut = best_cut(costs);
    const auto middle = costs.begin() + static_cast<std::ptrdiff_t>(cut);
    const double before = median_value({costs.begin(), middle});
    const std::vector<const Attempt*> timed = history.timed(RunHistory::baseline);
    SpeedStep step{static_cast<std::size_t>(timed[cut - 1] - history.attempts.data()),
                   static_cast<std::size_t>(timed[cut] - history.attempts.data()),
                   median_value({middle, costs.end()}) - before, costs.size() - cut};
    if (std::abs(step.size) <= std::log1p(testbed.request.paired.threshold)) return std::nullopt;
    // A stall is over by the next launch.
    if (step.launches_after == 2 && (costs.back() - before) / step.size < 0.5) return std::nullopt;
    const RepeatNoise noise = history.noise({}, step.first_after);
    const double error = error_of_difference(noise.deviation, cut, step.launches_after);
    step.is_clear = std::abs(step.size) > (noise.is_known() ? 3.5 : 6) * error;
    return std::abs(step.size) > 2 * error ? std::optional(step) : std::nullopt;
}

void follow_speed(Testbed& testbed) {
    const auto retime = [&] {
        return !testbed.is_out(RunHistory::baseline) &&
               testbed.launch(RunHistory::baseline, RunStage::control);
    };
    const Attempt& last = testbed.history.attempts.back();
    if (last.arm != RunHistory::baseline || !last.value || testbed.is_baseline_from_before_break())
        retime();
    auto step = step_in_baseline(testbed);
    if (step && step->launches_after == 1 && retime()) step = step_in_baseline(testbed);
    if (!step || !step->is_clear || step->launches_after == 1) return;
    const Corrections known = locate_step(testbed, *step);
    const OpenStretch open = widest_stretch(testbed, known);
    std::vector<double> numbers{step->size, open.high - open.low};
    for (const auto& [attempt, correction] : known)
        numbers.insert(numbers.end(), {static_cast<double>(attempt), correction});
    testbed.ledger.decide_numbers(shift_fact(testbed.history.shifts.size() + 1), numbers);
    recall_shifts(testbed);
}

bool can_follow_speed(const Testbed& testbed) {
    const int left = testbed.repeats_left();
    return left < launches_of_least_confirmation ||
           left >= launches_of_least_confirmation + testbed.routes.launches_for_proof() + 2;
}

void recall_shifts(Testbed& testbed) {
    RunHistory& history = testbed.history;
    for (;;) {
        const auto numbers = testbed.ledger.numbers(shift_fact(history.shifts.size() + 1), 4);
        if (numbers.empty()) return;
        Corrections known;
        for (std::size_t i = 2; i + 1 < numbers.size(); i += 2)
            known[testbed.ledger.index_below(numbers[i], history.attempts.size())] = numbers[i + 1];
        correct_costs(history, known);
        history.shifts.push_back({numbers[0], numbers[1]});
    }
}

double gain_hidden_by_drift(const Testbed& testbed) {
    double hidden = 0;
    for (const SpeedShift& shift : testbed.history.shifts) hidden = std::max(hidden, shift.doubt);
    // Pairs are proof against a step that comes between them.
    const auto step = step_in_baseline(testbed);
    if (step && step->is_clear && testbed.history.attempts[step->last_before].round == 0)
        hidden = std::max(hidden, std::abs(step->size));
    return hidden;
}

}  // namespace shmemtune::tune
