#pragma once

#include "advice/kernel/path.h"

namespace shmemtune::symbolic {

/// `block` holds every thread that a CTA may have.
Reach reach_of(const Path& path, const Threads& block, bool block_size_is_known);

/// Fills in who makes the event's call, and how many callers that is. It needs `event.reach`.
void describe_callers(Event& event, const Path& path, const Threads& block, Scope scope);

}  // namespace shmemtune::symbolic
