#pragma once

#include "advice/lint/lint.h"
#include "views/json.h"

namespace shmemtune {

/// SARIF 2.1.0, which code scanning services and editors read.
Json sarif_log(std::span<const LintFinding> findings);

}  // namespace shmemtune
