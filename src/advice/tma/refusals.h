#pragma once

#include "advice/tma/flow.h"

namespace shmemtune::tma {

using Obstacles = std::vector<Obstacle>;

/// Adds it, unless that line has one of its kind.
void add_obstacle(Obstacles& obstacles, Obstacle obstacle);

/// What no inserted call can make safe while the CTA is registered.
void find_unsafe_calls(const Flow& flow, Obstacles& obstacles);

/// What the parser did not see in the kernel and its helpers, and jumps.
void find_unread_code(const Subject& subject, Obstacles& obstacles);

/// 3.7 keeps one registration for each CTA index, whichever grid made it.
void find_overlapping_grids(const Subject& subject, Obstacles& obstacles);

/// Launches that are missing, or that cannot take a donation.
void find_unsafe_launches(const Subject& subject, Obstacles& obstacles);

}  // namespace shmemtune::tma
