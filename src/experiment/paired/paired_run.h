#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "experiment/paired/arm.h"
#include "experiment/paired/outcome_metric.h"
#include "stats/paired_verdict.h"

namespace shmemtune {

/// A second number that each launch prints. Unlike the metric, it may be zero or less.
struct SideFigure {
    std::string name;
    OutputPattern pattern;
    /// Unstated, more is better only if its unit or label is that of a rate.
    std::optional<bool> maximize;
    std::optional<double> threshold;  ///< If not the metric's.
};

struct PairedSettings {
    OutcomeMetric metric;
    /// Run after each launch, as its arm is and untimed, with the launch's output as input.
    std::optional<std::string> check;
    double threshold = 0.02;
    std::optional<int> budget;  ///< Of launches, warm-ups included.
    std::uint32_t seed = 0;
    std::chrono::seconds limit{300};  ///< Of each launch.
    int warm_ups = 1;                 ///< Of each arm.
    int most_failures = 3;            ///< Of one arm, after which it is given up.
    std::optional<int> pairs;         ///< A fixed count, with one look at 5%.
    int spent = 0;                    ///< Of the budget, before this run.
    std::vector<SideFigure> figures;

    [[nodiscard]] double threshold_of(std::optional<std::size_t> figure) const {
        return figure ? figures[*figure].threshold.value_or(threshold) : threshold;
    }
};

/// Which two of the arms to compare.
struct Contrast {
    std::size_t baseline;
    std::size_t candidate;
    std::optional<std::size_t> figure;  ///< By this one, and not by the metric.
    bool seeks_only_loss = false;       ///< It is settled once a loss is ruled out.
    /// A gain that is real, but whose estimate falls short of the threshold, does not settle it.
    bool seeks_whole_gain = false;
};

/// Failures that call for advice of their own. A timeout may be that of the check.
enum class FailureKind { other, timeout, program_not_found, check_not_found };

struct ArmLaunch {
    std::size_t arm = 0;
    int round = 0;  ///< 0 for a warm-up.
    std::optional<double> value;
    std::string failure;  ///< Why it has no value.
    bool lacks_only_metric = false;
    std::string log;
    std::vector<double> figures;  ///< All of them, if it has a value.
    /// Its round was split by a break, or was the first after one and so is a warm-up.
    bool is_set_aside = false;
    std::vector<std::size_t> matches;  ///< Of the metric's pattern, then of each figure's.
    FailureKind failure_kind = FailureKind::other;
};

struct ContrastResult {
    Contrast contrast;
    PairedVerdict judged;
    std::string cut_short;      ///< Why it ended before its verdict or its last pair.
    std::vector<double> gains;  ///< The logarithm of each pair's speed-up.
};

struct PairedResult {
    std::vector<std::string> arms;
    std::vector<ArmLaunch> launches;  ///< All of them, in order.
    std::vector<ContrastResult> contrasts;
    /// Of the metric, then of each figure: the first that was printed, to which all are converted.
    std::vector<PrintedUnit> units;

    /// The median of the arm's values with its unit, or "none".
    [[nodiscard]] std::string median_text(std::size_t arm,
                                          std::optional<std::size_t> figure = {}) const;

    /// Without warm-ups and failures.
    [[nodiscard]] std::vector<double> values_of(std::size_t arm,
                                                std::optional<std::size_t> figure = {}) const;
    [[nodiscard]] std::vector<ArmLaunch> failures_of(std::size_t arm) const;
};

/// Whether the change is real, and its estimate reaches the threshold.
bool is_gain(const PairedVerdict& judged, double threshold);
bool is_loss(const PairedVerdict& judged, double threshold);

/// Whether the interval leaves no room for a loss past the threshold.
bool rules_out_loss(const PairedVerdict& judged, double threshold);

/// The logarithm of `after / before`, and its like where one of them is not positive.
double log_change(double before, double after);

struct CheckedOutput {
    ArmOutput output;
    std::string failure;  ///< Of the launch or of its check.
    std::string log;      ///< Of the one that failed, else of the launch.
    FailureKind failure_kind = FailureKind::other;
};

CheckedOutput run_and_check(ArmRunner& runner, const Arm& arm, const std::string& purpose,
                            const PairedSettings& settings);

/// Shown the result so far after each round, in which only a closed contrast has a verdict. It
/// returns true to end the run. If the run breaks off, it is shown the result once more.
using RoundWatcher = std::function<bool(const PairedResult&)>;

/// Each round launches, in random order, every arm that an open contrast needs, and gives each
/// contrast one pair. A contrast closes at the first planned look that has a verdict.
PairedResult run_paired(ArmRunner& runner, const std::vector<Arm>& arms,
                        const std::vector<Contrast>& contrasts, const PairedSettings& settings,
                        const RoundWatcher& watcher = {});

}  // namespace shmemtune
