#pragma once

#include <string>
#include <string_view>

#include "stats/paired_verdict.h"

namespace shmemtune {

/// "1.23x (1.10 to 1.38)" for the unit "x". Only a narrow interval has a third decimal.
std::string ratio_text(const Speedup& ratio, std::string_view unit = "x");

/// "1.23 times as fast (1.10 to 1.38)", or "1.47 times as slow (...)".
std::string describe_speedup(const Speedup& speedup);

}  // namespace shmemtune
