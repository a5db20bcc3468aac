#pragma once

#include "measure/results/pasted_run.h"
#include "report/document.h"
#include "views/json.h"

namespace shmemtune {

inline constexpr std::string_view range_assessment = "not performed (no matched baseline supplied)";

Json ranks_json(const std::vector<RankPlace>& ranks);

Document pasted_run_document(const PastedRun& run);
Json pasted_run_json(const PastedRun& run);

}  // namespace shmemtune
