#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "experiment/paired/arm.h"
#include "experiment/paired/outcome_metric.h"
#include "stats/paired_verdict.h"

namespace shmemtune {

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
};

/// Which two of the arms to compare.
struct Contrast {
    std::size_t baseline;
    std::size_t candidate;
};

struct ArmLaunch {
    std::size_t arm = 0;
    int round = 0;  ///< 0 for a warm-up.
    std::optional<double> value;
    std::string failure;  ///< Why it has no value.
    bool lacks_only_metric = false;
    std::string log;
};

struct ContrastResult {
    Contrast contrast;
    PairedVerdict judged;
    std::string cut_short;  ///< Why it ended before its verdict or its last pair.
};

struct PairedResult {
    std::vector<std::string> arms;
    std::vector<ArmLaunch> launches;  ///< All of them, in order.
    std::vector<ContrastResult> contrasts;

    /// Without warm-ups and failures.
    [[nodiscard]] std::vector<double> values_of(std::size_t arm) const;
    [[nodiscard]] std::vector<ArmLaunch> failures_of(std::size_t arm) const;
};

struct CheckedOutput {
    ArmOutput output;
    std::string failure;  ///< Of the launch or of its check.
    std::string log;      ///< Of the one that failed, else of the launch.
};

CheckedOutput run_and_check(ArmRunner& runner, const Arm& arm, const std::string& purpose,
                            const PairedSettings& settings);

/// Each round launches, in random order, every arm that an open contrast needs, and gives each
/// contrast one pair. A contrast closes at the first planned look that has a verdict.
PairedResult run_paired(ArmRunner& runner, const std::vector<Arm>& arms,
                        const std::vector<Contrast>& contrasts, const PairedSettings& settings);

}  // namespace shmemtune
