#pragma once

#include "experiment/tune/testbed.h"

/// The guards before the confirmation, where a candidate has only a launch or two to go by.
namespace shmemtune::tune {

struct GuardBreach {
    Elimination why;
    bool is_sure = false;  ///< More than noise, or one unlucky launch, explains.
};

/// The worst guard whose median is past its threshold, if one is.
std::optional<GuardBreach> guard_breach(const Testbed& testbed, std::size_t entrant);

/// Launches the entrant again while a breach is in doubt and `spare` launches last, and eliminates
/// it for a sure one.
void screen_guards(Testbed& testbed, std::size_t entrant, RunStage stage, int spare);

/// What a candidate did that is out for this guard.
Elimination broken_guard(const SideFigure& guard, const std::string& before,
                         const std::string& after, const std::string& log);

}  // namespace shmemtune::tune
