#pragma once

#include "measure/results/pasted_run.h"
#include "report/document.h"
#include "views/json.h"

namespace shmemtune {

Document pasted_run_document(const PastedRun& run);
Json pasted_run_json(const PastedRun& run);

}  // namespace shmemtune
