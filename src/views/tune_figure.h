#pragma once

#include "experiment/tune/tuning.h"
#include "report/document.h"

namespace shmemtune::tune {

/// Each launch in order, with the failures, the best so far and the stages.
void add_search_figure(Document& document, const Tuning& tuning);

}  // namespace shmemtune::tune
