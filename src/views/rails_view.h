#pragma once

#include "measure/package/assessment.h"
#include "report/document.h"

namespace shmemtune {

/// The verdict, and a row for each rail.
void add_rails_summary(Document& document, const Assessment& assessment);

void add_rail_counters(Document& document, const std::vector<RailResult>& rails);

}  // namespace shmemtune
