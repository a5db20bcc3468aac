#include "experiment/tune/figures.h"

#include <cmath>

#include "support/duration.h"
#include "support/format.h"
#include "support/readable_number.h"

namespace shmemtune::tune {
namespace {

std::string better_or_worse(double ratio) {
    if (ratio == 1) return "unchanged";
    const double size = std::max(ratio, 1 / ratio);
    const std::string_view way = ratio > 1 ? "better" : "worse";
    // A guard that goes to or from zero has no ratio.
    if (size > 1e6) return formatted("far {}", way);
    if (size >= 2) return formatted("{}x {}", figure_text(size), way);
    return formatted("{} {}", percent_of(size - 1, 1), way);
}

}  // namespace

std::string count_text(double count) {
    const long whole = std::lround(std::min(count, 1e4));
    if (whole < 1000 || whole >= 10'000) return readable_number(count);
    return formatted("{},{:03}", whole / 1000, whole % 1000);
}

std::string figure_text(double value, std::optional<double> noise) {
    const int digits = !noise || *noise > 3e-3 ? 3 : *noise > 3e-4 ? 4 : 6;
    return readable_number(std::strtod(formatted("{:.{}e}", value, digits - 1).c_str(), nullptr));
}

std::string guard_change_text(const Speedup& ratio) {
    const std::string estimate = better_or_worse(ratio.estimate);
    if (!ratio.low || !ratio.high) return estimate;
    const bool is_better = ratio.estimate > 1;
    const std::string least = better_or_worse(is_better ? *ratio.low : *ratio.high);
    const std::string most = better_or_worse(is_better ? *ratio.high : *ratio.low);
    return least == most ? estimate : formatted("{} ({} to {})", estimate, least, most);
}

}  // namespace shmemtune::tune
