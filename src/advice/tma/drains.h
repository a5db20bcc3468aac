#pragma once

#include "advice/tma/refusals.h"

namespace shmemtune::tma {

/// Adds the drains, fences and barriers that leave no hazard, and takes out the barriers that stand
/// beside another. Returns the hazard that nothing mends, if there is one.
std::optional<Obstacle> add_drains(const Subject& subject, Draft& draft);

}  // namespace shmemtune::tma
