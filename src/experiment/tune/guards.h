#pragma once

#include "experiment/tune/testbed.h"

/// The guards before the confirmation, where a candidate has only a launch or two to go by.
namespace shmemtune::tune {

struct GuardBreach {
    Elimination why;
    bool is_sure = false;          ///< More than noise, or one unlucky launch, explains.
    bool awaits_baseline = false;  ///< Its launches are too few or too old to go by.
};

/// The worst guard whose median is past its threshold, if one is.
std::optional<GuardBreach> guard_breach(const Testbed& testbed, std::size_t entrant);

/// Launches the entrant or the baseline again while a breach is in doubt and `spare` launches last,
/// and eliminates it for a sure one.
void screen_guards(Testbed& testbed, std::size_t entrant, RunStage stage, int spare);

}  // namespace shmemtune::tune
