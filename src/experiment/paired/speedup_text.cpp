#include "experiment/paired/speedup_text.h"

#include <cmath>

#include "support/format.h"

namespace shmemtune {

std::string ratio_text(const Speedup& ratio, std::string_view unit) {
    if (!ratio.low || !ratio.high) return formatted("{:.2f}{}", ratio.estimate, unit);
    // Rounding must not put a bound on 1.
    const double nearest = std::min(std::abs(*ratio.low - 1), std::abs(*ratio.high - 1));
    const int decimals = *ratio.high - *ratio.low < 0.02 || nearest < 0.005 ? 3 : 2;
    return formatted("{:.{}f}{} ({:.{}f} to {:.{}f})", ratio.estimate, decimals, unit, *ratio.low,
                     decimals, *ratio.high, decimals);
}

std::string describe_speedup(const Speedup& speedup) {
    if (speedup.estimate >= 1) return ratio_text(speedup, " times as fast");
    Speedup loss{1 / speedup.estimate};
    if (speedup.low && speedup.high) loss = {loss.estimate, 1 / *speedup.high, 1 / *speedup.low};
    return ratio_text(loss, " times as slow");
}

}  // namespace shmemtune
