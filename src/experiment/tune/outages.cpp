#include "experiment/tune/outages.h"

#include "support/format.h"

namespace shmemtune::tune {
namespace {

/// One failure of the baseline may be chance.
constexpr int failures_that_show_outage = 2;

std::string outage_fact(std::size_t attempts) {
    return formatted("first failure of the outage found at attempt {}", attempts);
}

}  // namespace

void Outages::note(const std::optional<Elimination>& failure, int most_baseline_failures) {
    streak_ = failure && failure->cause != LossCause::fallback ? streak_ + 1 : 0;
    if (!failure) return;
    const std::size_t arm = history_.attempts.back().arm;
    // A baseline that has run well may be flaky, which the others cannot help.
    const bool is_forgiven = arm == RunHistory::baseline && history_.has_run_well(arm) &&
                             ++baseline_failures_ < most_baseline_failures;
    if (!is_forgiven && !history_.entrants[arm].out) history_.entrants[arm].out = failure;
    const std::size_t attempts = history_.attempts.size();
    for (const double first : ledger_.numbers(outage_fact(attempts), 1))
        excuse_from(ledger_.index_below(first, attempts));
}

bool Outages::suspects_machine() const {
    if (streak_ == 0 || !history_.has_run_well(RunHistory::baseline)) return false;
    const Attempt& last = history_.attempts.back();
    return streak_ >= patience_ || last.round > 0 || history_.has_run_well(last.arm);
}

void Outages::rule_out(const std::function<bool()>& launch_baseline) {
    if (streak_ >= patience_) patience_ *= 2;
    int failures = history_.attempts.back().arm == RunHistory::baseline ? 1 : 0;
    for (; failures < failures_that_show_outage && launch_baseline(); ++failures) {
        if (streak_ == 0) return;
    }
    if (failures == 0 || streak_ == 1) return;
    const std::size_t attempts = history_.attempts.size();
    ledger_.decide_numbers(outage_fact(attempts), {static_cast<double>(attempts - streak_)});
    excuse_from(attempts - streak_);
    throw RunBroken("the baseline no longer runs");
}

void Outages::excuse_from(std::size_t first_attempt) {
    for (Attempt& attempt : std::span(history_.attempts).subspan(first_attempt)) {
        attempt.is_excused = true;
        std::optional<Elimination>& out = history_.entrants[attempt.arm].out;
        if (out && out->log == attempt.log && out->detail == attempt.failure) out.reset();
        if (attempt.arm == RunHistory::baseline) --baseline_failures_;
    }
    streak_ = 0;
}

}  // namespace shmemtune::tune
