#include "support/readable_number.h"

#include <array>
#include <cmath>

#include "support/format.h"

namespace shmemtune {

std::string readable_number(double value) {
    const double size = std::abs(value);
    if (!(size >= 1e4 && size < 1e18)) return formatted("{:.6g}", value);
    if (size >= 1e12) return formatted("{:.4g} trillion", value / 1e12);
    if (size >= 1e9) return formatted("{:.4g} billion", value / 1e9);
    std::string grouped = value < 0 ? "-" : "";
    const std::string digits = formatted("{:.0f}", size);
    for (std::size_t i = 0; i < digits.size(); ++i) {
        if (i > 0 && (digits.size() - i) % 3 == 0) grouped += ',';
        grouped += digits[i];
    }
    return grouped;
}

std::string compact_number(double value) {
    constexpr std::string_view suffixes = "kMGT";
    std::size_t steps = 0;
    double scaled = value;
    for (; std::abs(scaled) >= (steps == 0 ? 1e4 : 1e3) && steps < suffixes.size(); ++steps)
        scaled /= 1e3;
    if (steps > 0) return formatted("{:.4g}{}", scaled, suffixes[steps - 1]);
    return formatted("{:.{}g}", value, std::abs(value) < 1 ? 2 : 4);
}

std::string three_digits(double value) {
    return value >= 100 ? formatted("{:.0f}", value) : formatted("{:.3g}", value);
}

std::string in_binary_units(double value) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB"};
    constexpr double step = 1024;
    std::size_t unit = 0;
    for (; value >= step && unit + 1 < units.size(); ++unit) value /= step;
    return formatted("{} {}", three_digits(value), units[unit]);
}

}  // namespace shmemtune
