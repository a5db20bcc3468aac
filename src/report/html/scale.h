#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/chart.h"

namespace shmemtune::html {

/// Whether an axis has a place for it: it is finite, and not so vast that a range overflows.
bool is_drawable(double value);

/// An axis that holds some values with room to spare. Those that are not drawable are ignored.
class AxisScale {
public:
    struct Tick {
        double value;
        std::string label;
    };

    /// It includes zero.
    static AxisScale linear(std::vector<double> values);
    /// For whole numbers, such as those of launches.
    static AxisScale counting(std::vector<double> values);
    /// In powers of two. The values are from 1 to 2^62.
    static AxisScale of_sizes(std::vector<double> values);
    /// Where a value is not positive, it runs through zero: logarithmic on both sides if the
    /// magnitudes differ widely, else linear.
    static AxisScale logarithmic(std::vector<double> values, double least_ratio);

    /// From 0 to 100. A value beyond an end stays at that end.
    [[nodiscard]] double percent(double value) const;
    [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }
    /// The axis's name and unit, and its kind where that is not linear.
    [[nodiscard]] std::string title(const Chart::Axis& axis) const;

private:
    enum class Kind { linear, log, signed_log };

    AxisScale(Kind kind, Extent values, double knee = 1);
    static AxisScale through_zero(std::vector<double> values);

    [[nodiscard]] double stretched(double value) const;
    void add_tick(double value, std::string label);
    void add_even_ticks(Extent values, double least_step);
    void add_decade_ticks(Extent values);

    Kind kind_;
    double knee_;  ///< Below this magnitude, a signed logarithm is about linear.
    Extent ends_;  ///< Stretched.
    std::vector<Tick> ticks_;
};

}  // namespace shmemtune::html
