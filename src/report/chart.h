#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shmemtune {

/// Prose, tables and charts fit this many columns.
inline constexpr std::size_t page_width = 100;

struct Extent {
    double low = 0;
    double high = 0;
};

/// Text shows the points alone, and HTML all of it.
struct Chart {
    struct Axis {
        std::string name;
        std::string unit;
    };
    struct Point {
        double x = 0;
        double y = 0;
        std::optional<Extent> interval;  ///< Of `y`.
        std::string note;                ///< Shown on hover.
    };
    /// `fit` and `steps` are worked out and not measured, and so have no markers.
    enum class Style { line, dots, fit, steps };
    struct Series {
        std::string name;
        std::vector<Point> points;
        Style style = Style::line;
    };
    struct Stage {
        std::string name;
        Extent x;
    };

    std::string title;
    Axis x;
    Axis y;
    std::vector<Series> series;
    bool log_x = false;  ///< In powers of two, labelled as sizes.
    /// With it the y axis is logarithmic, and spans this factor at the least, so that noise does
    /// not look like a trend. Without it the axis includes zero.
    std::optional<double> least_y_ratio;
    std::optional<double> reference;  ///< A level to hold the points against.
    std::vector<Point> failures;      ///< They have no `y`.
    std::vector<Stage> stages;
};

/// "size (B), log scale".
std::string axis_title(const Chart::Axis& axis, bool is_log);

/// Lines of at most 100 columns that need no colour. The y axis is logarithmic where the values
/// span more than a factor of 100. Points that an axis cannot show are left out; with none left,
/// so is the chart.
std::vector<std::string> draw_chart(const Chart& chart);

/// "4K" for 4096 and "1M" for 1048576; all of its digits where that would not be exact.
std::string size_label(std::int64_t size);

/// Rounded to so many significant digits, with an exponent only at the extremes.
std::string number_label(double value, int digits = 4);

}  // namespace shmemtune
