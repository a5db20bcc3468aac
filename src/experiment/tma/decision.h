#pragma once

#include "experiment/tma/verification.h"

namespace shmemtune {

/// Fills in the decision, its reason and the findings, from what was observed.
void decide_on(Verification& verification);

/// "3.81 times as fast (3.79 to 3.83)", or "1.47 times as slow (...)".
std::string describe_speedup(const Speedup& speedup);

}  // namespace shmemtune
