#pragma once

#include "experiment/tune/testbed.h"

/// The search compares launches of different times, so it must notice if the machine's speed moves.
namespace shmemtune::tune {

/// Where the baseline's costs part into an earlier level and a later one.
struct SpeedStep {
    std::size_t last_before = 0;  ///< Of the attempts.
    std::size_t first_after = 0;
    double size = 0;  ///< As a logarithm, above 0 if it became slower.
    std::size_t launches_after = 0;
    bool is_clear = false;  ///< Noise does not explain it.
};

/// Of those that the costs are not yet corrected for. None if it is small or faint.
std::optional<SpeedStep> step_in_baseline(const Testbed& testbed);

/// Launches the baseline again. If its speed has moved, it finds out when by launching a few
/// candidates again, and corrects the costs from before then. Throws RunBroken.
void follow_speed(Testbed& testbed);

/// Whether the budget holds `follow_speed` at no cost to a confirmation.
bool can_follow_speed(const Testbed& testbed);

/// Makes the corrections of earlier sittings.
void recall_shifts(Testbed& testbed);

/// The largest gain, as a logarithm, that a change of speed during the search may still hide.
double gain_hidden_by_drift(const Testbed& testbed);

}  // namespace shmemtune::tune
