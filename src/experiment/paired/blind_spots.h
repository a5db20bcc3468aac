#pragma once

#include "experiment/paired/paired_run.h"

/// What the launches show, and a verdict on their pairs cannot.
namespace shmemtune {

/// One arm printed fewer matches than the other, as when a rank is lost or prints nan.
struct MissingMatches {
    std::string text;
    std::string log;
    bool may_explain_verdict = false;
};

std::optional<MissingMatches> missing_matches(const PairedResult& runs, const ContrastResult& seen);

/// Launches of the candidate that were over twice as bad as its median, where the baseline had
/// none.
struct OneSidedSpikes {
    std::string text;
    std::string log;
    bool outweigh_gain = false;  ///< They recur, and the candidate's mean is the worse.
};

std::optional<OneSidedSpikes> one_sided_spikes(const PairedResult& runs, const Contrast& contrast,
                                               const OutcomeMetric& metric);

/// Whether a loss that is not ruled out is likely, or could outweigh the gain in the metric.
bool loss_stays_open(const PairedVerdict& side, double threshold, double speedup);

}  // namespace shmemtune
