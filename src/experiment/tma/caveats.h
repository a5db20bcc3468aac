#pragma once

#include "experiment/tma/verification.h"

namespace shmemtune {

/// What limits a verification without deciding it.
Findings caveats_of(const Verification& verification);

}  // namespace shmemtune
