#pragma once

#include "experiment/tune/history.h"
#include "experiment/tune/ledger.h"

namespace shmemtune::tune {

/// Tells the failures of candidates from those of the machine, on which the baseline fails too.
class Outages {
public:
    Outages(Ledger& ledger, RunHistory& history) : ledger_(ledger), history_(history) {}

    /// Takes in the history's last attempt, and puts its entrant out if it is to blame.
    void note(const std::optional<Elimination>& failure, int most_baseline_failures);

    /// Whether the last failure is one too many, or a surprise.
    [[nodiscard]] bool suspects_machine() const;

    /// Asks `launch_baseline`, which is false if it cannot. If the baseline fails too, it excuses
    /// the failures since the last good launch, and throws RunBroken.
    void rule_out(const std::function<bool()>& launch_baseline);

private:
    void excuse_from(std::size_t first_attempt);

    Ledger& ledger_;
    RunHistory& history_;
    std::size_t streak_ = 0;    ///< Of failures, up to the last attempt.
    std::size_t patience_ = 3;  ///< It doubles where many candidates do fail.
    int baseline_failures_ = 0;
};

}  // namespace shmemtune::tune
