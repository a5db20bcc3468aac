#pragma once

#include <string>

#include "stats/paired_verdict.h"

/// Numbers with no more digits than a run can vouch for.
namespace shmemtune::tune {

/// "1,296", or "3.352 trillion".
std::string count_text(double count);

/// Three digits, and more where the noise of a launch is known to leave them standing.
std::string figure_text(double value, std::optional<double> noise = {});

/// "4.1% worse (1.2% better to 9.6% worse)".
std::string guard_change_text(const Speedup& ratio);

}  // namespace shmemtune::tune
