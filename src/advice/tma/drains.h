#pragma once

#include "advice/tma/refusals.h"

namespace shmemtune::tma {

/// Adds the drains, fences and barriers that leave no hazard, and takes out the barriers that stand
/// beside another. Returns the hazard that nothing mends, if there is one.
std::optional<Obstacle> add_drains(const Subject& subject, Draft& draft);

/// Whether every thread of a CTA gets to the point together, and can wait there for the others.
bool admits_barrier(const Trial& trial, Point point);

}  // namespace shmemtune::tma
