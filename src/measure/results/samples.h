#pragma once

#include "model/curve.h"

namespace shmemtune::results {

/// Sets the value, the repetitions and the spread from the point's samples, if it has any.
void summarise_samples(Point& point);

}  // namespace shmemtune::results
