#pragma once

#include "experiment/paired/paired_run.h"
#include "views/json.h"

namespace shmemtune {

/// `verdict`, `speedup`, `pairs` and `confidence`.
Json verdict_json(const PairedVerdict& judged);

/// The settings, each contrast and every launch.
Json paired_json(const PairedResult& result, const PairedSettings& settings);

}  // namespace shmemtune
