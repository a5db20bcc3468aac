#pragma once

#include "advice/space/planned_space.h"
#include "report/document.h"
#include "views/json.h"

/// Neither holds the findings, which belong with those of the run.
namespace shmemtune::tune {

/// Under headings of level 2: the factors with their values, then what was left out and why.
void add_space(Document& document, const PlannedSpace& planned);

/// An object: `candidates`, `facts`, `factors[]` and `left_out[]`.
Json space_json(const PlannedSpace& planned);

}  // namespace shmemtune::tune
