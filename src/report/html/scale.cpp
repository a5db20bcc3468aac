#include "report/html/scale.h"

#include <algorithm>
#include <cmath>

#include "support/format.h"

namespace shmemtune::html {
namespace {

constexpr double vast = 1e100;
constexpr double spare_share = 0.05;
constexpr int most_tick_gaps = 7;

Extent extent_of(std::vector<double>& values) {
    std::erase_if(values, [](double value) { return !is_drawable(value); });
    if (values.empty()) return {1, 1};
    const auto [low, high] = std::ranges::minmax(values);
    return {low, high};
}

double decade_of(double value) {
    return std::pow(10, std::floor(std::log10(value)));
}

std::string tick_label(double value) {
    if (value == 0) return "0";
    const double size = std::abs(value);
    return size >= 1e-4 && size < 1e7 ? formatted("{:.7g}", value) : formatted("{:.3g}", value);
}

}  // namespace

bool is_drawable(double value) {
    return std::abs(value) <= vast;
}

AxisScale::AxisScale(Kind kind, Extent values, double knee)
    : kind_(kind), knee_(knee), ends_{stretched(values.low), stretched(values.high)} {
    const double span = ends_.high - ends_.low;
    const double spare = span > 0 ? spare_share * span : 1;
    ends_ = {ends_.low - spare, ends_.high + spare};
}

AxisScale AxisScale::linear(std::vector<double> values) {
    values.push_back(0);
    Extent extent = extent_of(values);
    if (extent.high - extent.low < 1 / vast) extent.high = 1;
    AxisScale scale(Kind::linear, extent);
    scale.add_even_ticks(scale.ends_, 0);
    if (extent.low == 0) scale.ends_.low = 0;
    return scale;
}

AxisScale AxisScale::counting(std::vector<double> values) {
    const Extent extent = extent_of(values);
    AxisScale scale(Kind::linear, extent);
    scale.ends_ = {extent.low - 0.5, extent.high + 0.5};
    scale.add_even_ticks(extent, 1);
    return scale;
}

AxisScale AxisScale::of_sizes(std::vector<double> values) {
    constexpr int most_gaps = 14;
    const Extent extent = extent_of(values);
    AxisScale scale(Kind::log, extent);
    const auto first = static_cast<int>(std::ceil(std::log2(extent.low)));
    const auto last = std::min(static_cast<int>(std::floor(std::log2(extent.high))), 62);
    if (last <= first) {
        scale.add_tick(extent.low, size_label(std::llround(extent.low)));
        if (extent.high > extent.low)
            scale.add_tick(extent.high, size_label(std::llround(extent.high)));
        return scale;
    }
    const int step = (last - first + most_gaps - 1) / most_gaps;
    for (int power = first; power <= last; ++power) {
        if (power % step == 0) scale.add_tick(std::exp2(power), size_label(1LL << power));
    }
    return scale;
}

AxisScale AxisScale::logarithmic(std::vector<double> values, double least_ratio) {
    Extent extent = extent_of(values);
    if (extent.low < 1 / vast) return through_zero(std::move(values));
    const double lack = std::sqrt(std::max(1.0, least_ratio * extent.low / extent.high));
    extent = {extent.low / lack, extent.high * lack};
    AxisScale scale(Kind::log, extent);
    const Extent shown{std::exp(scale.ends_.low), std::exp(scale.ends_.high)};
    constexpr double least_ratio_for_decades = 10;
    if (shown.high < least_ratio_for_decades * shown.low) {
        scale.add_even_ticks(shown, 0);
    } else {
        scale.add_decade_ticks(shown);
    }
    return scale;
}

AxisScale AxisScale::through_zero(std::vector<double> values) {
    constexpr double widest_linear_ratio = 30;
    constexpr double widest_ratio = 1e5;
    std::vector<double> sizes;
    for (const double value : values) {
        if (std::abs(value) >= 1 / vast) sizes.push_back(std::abs(value));
    }
    if (sizes.empty()) return linear(std::move(values));
    std::ranges::sort(sizes);
    // The very least is often a zero but for noise.
    const double small = std::max(sizes[sizes.size() / 4], sizes.back() / widest_ratio);
    if (sizes.back() < widest_linear_ratio * small) return linear(std::move(values));
    values.push_back(0);
    const double knee = decade_of(small);
    AxisScale scale(Kind::signed_log, extent_of(values), knee);
    constexpr int decades = 6;
    for (int power = -decades - 1; power <= decades + 1; ++power) {
        const double size = power == 0 ? 0 : knee * std::pow(10, std::abs(power) - 1);
        const double value = power < 0 ? -size : size;
        scale.add_tick(value, tick_label(value));
    }
    return scale;
}

double AxisScale::percent(double value) const {
    const double share = (stretched(value) - ends_.low) / (ends_.high - ends_.low);
    return share > 0 ? 100 * std::min(share, 1.0) : 0;
}

std::string AxisScale::title(const Chart::Axis& axis) const {
    return axis_title(axis, kind_ != Kind::linear) +
           (kind_ == Kind::signed_log ? " on both sides of zero" : "");
}

double AxisScale::stretched(double value) const {
    if (kind_ == Kind::linear) return value;
    return kind_ == Kind::log ? std::log(value) : std::asinh(2 * value / knee_);
}

void AxisScale::add_tick(double value, std::string label) {
    const double place = stretched(value);
    if (place >= ends_.low && place <= ends_.high) ticks_.push_back({value, std::move(label)});
}

void AxisScale::add_even_ticks(Extent values, double least_step) {
    const double rough = std::max((values.high - values.low) / most_tick_gaps, least_step);
    const double decade = decade_of(rough);
    const double step = decade * (rough <= decade       ? 1
                                  : rough <= 2 * decade ? 2
                                  : rough <= 5 * decade ? 5
                                                        : 10);
    const double first = std::ceil(values.low / step);
    for (int i = 0; i <= most_tick_gaps; ++i)
        add_tick((first + i) * step, tick_label((first + i) * step));
}

void AxisScale::add_decade_ticks(Extent values) {
    const auto first = static_cast<int>(std::floor(std::log10(values.low)));
    const auto last = static_cast<int>(std::floor(std::log10(values.high)));
    const bool is_short = values.high < 500 * values.low;
    const int step = std::max(1, (last - first + most_tick_gaps) / (most_tick_gaps + 1));
    for (int power = first; power <= last; ++power) {
        for (const int digit : {1, 2, 5}) {
            const double value = digit * std::pow(10, power);
            if (power % step == 0 && (digit == 1 || is_short)) add_tick(value, tick_label(value));
        }
    }
}

}  // namespace shmemtune::html
