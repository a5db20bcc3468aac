#pragma once

#include <algorithm>
#include <map>

#include "experiment/paired/paired_run.h"
#include "model/search_space.h"

namespace shmemtune::tune {

/// The names are stored, as the first word of each launch's purpose.
/// A control is launched to learn of the machine: whether it still works, and how fast.
enum class RunStage { warm_up, baseline, search, proof, control, ablation, confirmation, worth };

constexpr auto names_of(RunStage /*unused*/) {
    return std::to_array<std::string_view>(
        {"warm-up", "baseline", "search", "proof", "control", "ablation", "confirmation", "worth"});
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
    double log_cost = 0;  ///< At the machine's latest speed.
    double seconds = 0;   ///< With its check.
    ArmOutput output;     ///< Its text is kept only for a launch in a round.
    /// It failed while the baseline did too, which says nothing of its candidate.
    bool is_excused = false;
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

/// A change in the machine's speed, for which the costs before it were corrected. As logarithms.
struct SpeedShift {
    double size = 0;   ///< Above 0 if it became slower.
    double doubt = 0;  ///< By how much a corrected cost may be off.
};

/// Every launch of a run, in order.
struct RunHistory {
    static constexpr std::size_t baseline = 0;  ///< Of the entrants.

    std::vector<Entrant> entrants;
    std::vector<Attempt> attempts;
    std::vector<SpeedShift> shifts;
    int begun = 0;  ///< A launch that a break cut short is no attempt.
    int builds = 0;
    double build_seconds = 0;

    [[nodiscard]] int launches() const {
        return std::max(begun, static_cast<int>(attempts.size()));
    }
    [[nodiscard]] int interrupted() const { return launches() - static_cast<int>(attempts.size()); }
    [[nodiscard]] int launches_in(RunStage stage) const;

    /// Whether a launch of it gave a value, if only the warm-up.
    [[nodiscard]] bool has_run_well(std::size_t entrant) const;

    /// The allowed candidates that were timed or are out.
    [[nodiscard]] std::size_t tried(const SearchSpace& space) const;

    /// Those with a value. The warm-up counts only where it is asked for by its stage.
    [[nodiscard]] std::vector<const Attempt*> timed(std::size_t entrant,
                                                    std::optional<RunStage> stage = {}) const;
    [[nodiscard]] std::vector<double> log_costs(std::size_t entrant,
                                                std::optional<RunStage> stage = {}) const;

    /// Of the metric, or of a guard. The step that leads to the attempt `leap` is left out.
    [[nodiscard]] RepeatNoise noise(std::optional<std::size_t> guard = {},
                                    std::optional<std::size_t> leap = {}) const;
};

/// "baseline" or "candidate 7", as in the store and in the names of logs.
std::string entrant_name(std::size_t entrant);

/// The standard error of a difference between the medians of so many launches.
double error_of_difference(double noise, std::size_t launches, std::size_t other_launches);

}  // namespace shmemtune::tune
