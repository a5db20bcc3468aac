#include "experiment/tune/guards.h"

#include <cmath>

#include "experiment/tune/figures.h"
#include "stats/quantile.h"
#include "support/format.h"

namespace shmemtune::tune {
namespace {

constexpr std::size_t most_launches_for_guard = 3;
constexpr int breaches_that_earn_trust = 3;
constexpr std::size_t launches_that_baseline_lasts = 12;

std::vector<double> guard_values(const RunHistory& history, std::size_t entrant,
                                 std::size_t guard) {
    std::vector<double> values;
    for (const Attempt* attempt : history.timed(entrant)) values.push_back(attempt->figures[guard]);
    return values;
}

/// Whether several breaches have come again at a second launch, and none has failed to.
bool breaches_repeat(const Testbed& testbed, std::size_t guard, double usual, double margin) {
    int repeated = 0;
    for (std::size_t entrant = 0; entrant < testbed.history.entrants.size(); ++entrant) {
        const std::vector<double> values = guard_values(testbed.history, entrant, guard);
        const auto breaches = std::ranges::count_if(values, [&](double value) {
            return testbed.reader.gain(guard, usual, value) < -margin;
        });
        if (breaches > 0 && breaches < std::ssize(values)) return false;
        if (breaches > 1) ++repeated;
    }
    return repeated >= breaches_that_earn_trust;
}

/// "12.1", or "11.8 to 12.4" for launches that differ.
std::string range_text(const std::vector<double>& values) {
    const auto [low, high] = std::ranges::minmax(values);
    return figure_text(low) == figure_text(high)
               ? figure_text(low)
               : formatted("{} to {}", figure_text(low), figure_text(high));
}

std::optional<GuardBreach> breach_of(const Testbed& testbed, std::size_t entrant,
                                     std::size_t guard) {
    const RunHistory& history = testbed.history;
    const std::vector<double> before = guard_values(history, RunHistory::baseline, guard);
    const std::vector<double> after = guard_values(history, entrant, guard);
    if (before.empty() || after.empty()) return std::nullopt;
    const double usual = median_value(before);
    const double allowed = std::log1p(testbed.request.paired.threshold_of(guard));
    if (-testbed.reader.gain(guard, usual, median_value(after)) <= allowed) return std::nullopt;
    const RepeatNoise noise = history.noise(guard);
    // A noise that few repeats show may be far too low, and every candidate is a chance to err.
    const double errors = 3 + 12 / std::max(1.0, static_cast<double>(noise.repeats));
    const double margin =
        allowed + errors * error_of_difference(noise.deviation, before.size(), after.size());
    // The baseline's launch may be the unlucky one, so the two sides must lie wholly apart.
    const auto [low, high] = std::ranges::minmax(before);
    const auto is_past = [&](double value) {
        return -testbed.reader.gain(guard, usual, value) > margin &&
               std::max(testbed.reader.gain(guard, low, value),
                        testbed.reader.gain(guard, high, value)) < -allowed;
    };
    const bool is_trusted = breaches_repeat(testbed, guard, usual, margin);
    const bool is_plain = std::ranges::all_of(after, is_past) && (after.size() > 1 || is_trusted);
    // The machine may have changed since.
    const bool is_baseline_fresh = history.entrants[RunHistory::baseline].attempts.back() +
                                       (is_trusted ? launches_that_baseline_lasts : 0) >
                                   history.entrants[entrant].attempts.front();
    return GuardBreach{{LossCause::guard,
                        formatted("had the guard '{}' at {}, and your settings at {}",
                                  testbed.request.paired.figures[guard].name, range_text(after),
                                  range_text(before)),
                        history.timed(entrant).back()->log},
                       is_plain && is_baseline_fresh && before.size() > 1,
                       after.size() > before.size() || (is_plain && !is_baseline_fresh)};
}

}  // namespace

std::optional<GuardBreach> guard_breach(const Testbed& testbed, std::size_t entrant) {
    std::optional<GuardBreach> worst;
    if (entrant == RunHistory::baseline) return worst;
    for (std::size_t guard = 0; guard < testbed.request.paired.figures.size(); ++guard) {
        const auto breach = breach_of(testbed, entrant, guard);
        if (breach && (!worst || breach->is_sure)) worst = breach;
    }
    return worst;
}

void screen_guards(Testbed& testbed, std::size_t entrant, RunStage stage, int spare) {
    while (!testbed.is_out(entrant)) {
        const auto breach = guard_breach(testbed, entrant);
        if (!breach) return;
        if (breach->is_sure) return testbed.eliminate(entrant, breach->why);
        const bool has_had_enough =
            testbed.history.timed(entrant).size() >= most_launches_for_guard;
        if (spare-- <= 0 || testbed.is_out(RunHistory::baseline) ||
            (has_had_enough && !breach->awaits_baseline))
            return;
        if (!(breach->awaits_baseline ? testbed.launch(RunHistory::baseline, RunStage::control)
                                      : testbed.launch(entrant, stage)))
            return;
    }
}

}  // namespace shmemtune::tune
