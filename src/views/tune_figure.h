#pragma once

#include <functional>

#include "experiment/tune/tuning.h"
#include "report/document.h"

namespace shmemtune::tune {

/// What a candidate changes, in the report's words.
using CandidateNamer = std::function<std::string(const SearchSpace&, const Candidate&)>;

/// Each launch in order, with the failures, the best so far and the stages.
void add_search_figure(Document& document, const Tuning& tuning, const CandidateNamer& changes);

}  // namespace shmemtune::tune
