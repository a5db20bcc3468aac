#pragma once

#include <map>

#include "experiment/paired/paired_run.h"
#include "model/search_space.h"

namespace shmemtune::tune {

/// The names are stored, as the first word of each launch's purpose.
enum class RunStage { warm_up, baseline, search, proof, ablation, confirmation, worth };

constexpr auto names_of(RunStage /*unused*/) {
    return std::to_array<std::string_view>(
        {"warm-up", "baseline", "search", "proof", "ablation", "confirmation", "worth"});
}

enum class LossCause { crash, hang, build, check, no_metric, guard, fallback };

constexpr auto names_of(LossCause /*unused*/) {
    return std::to_array<std::string_view>(
        {"crash", "hang", "build", "check", "no-metric", "guard", "fallback"});
}

/// Why a candidate cannot win.
struct Elimination {
    LossCause cause = LossCause::crash;
    std::string detail;  ///< What it did, as "exited with status 1".
    std::string log;
};

/// One launch. Its `arm` is the entrant. It has neither a value nor a failure if it was untimed,
/// or was stopped because the run had to end.
struct Attempt : ArmLaunch {
    RunStage stage = RunStage::search;
    double log_cost = 0;
    double seconds = 0;  ///< With its check.
    ArmOutput output;    ///< Its text is kept only for a launch in a round.
};

/// A candidate that was built or launched.
struct Entrant {
    Candidate candidate;
    std::vector<std::size_t> attempts;
    std::optional<Elimination> out;
};

/// The spread of one launch's logarithm, from candidates that were launched again.
struct RepeatNoise {
    double deviation = 0;
    std::size_t repeats = 0;

    [[nodiscard]] bool is_known() const { return repeats >= 3 || (repeats > 0 && deviation == 0); }
};

/// Every launch of a run, in order.
struct RunHistory {
    static constexpr std::size_t baseline = 0;  ///< Of the entrants.

    std::vector<Entrant> entrants;
    std::vector<Attempt> attempts;
    int builds = 0;
    double build_seconds = 0;

    [[nodiscard]] int launches() const { return static_cast<int>(attempts.size()); }
    [[nodiscard]] int launches_in(RunStage stage) const;

    /// Those with a value. The warm-up counts only where it is asked for by its stage.
    [[nodiscard]] std::vector<const Attempt*> timed(std::size_t entrant,
                                                    std::optional<RunStage> stage = {}) const;
    [[nodiscard]] std::vector<double> log_costs(std::size_t entrant,
                                                std::optional<RunStage> stage = {}) const;

    /// Of the metric, or of a guard.
    [[nodiscard]] RepeatNoise noise(std::optional<std::size_t> guard = {}) const;
};

/// "baseline" or "candidate 7", as in the store and in the names of logs.
std::string entrant_name(std::size_t entrant);

/// The standard error of a difference between the medians of so many launches.
double error_of_difference(double noise, std::size_t launches, std::size_t other_launches);

}  // namespace shmemtune::tune
