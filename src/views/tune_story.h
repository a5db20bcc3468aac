#pragma once

#include "experiment/tune/tuning.h"
#include "report/document.h"

/// What a search tried, whatever its answer.
namespace shmemtune::tune {

/// "CTAS=64 MODE=fast", or "your settings".
std::string changes_text(const SearchSpace& space, const Candidate& candidate);

/// A value of the metric or of a guard, with the digits that its noise allows.
std::string measured_text(const Tuning& tuning, double value, const PrintedUnit& unit,
                          std::optional<std::size_t> guard = {});

void add_eliminated(Document& document, const Tuning& tuning);
void add_search_story(Document& document, const Tuning& tuning);

}  // namespace shmemtune::tune
