#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shmemtune {

/// Prose, tables and charts fit this many columns.
inline constexpr std::size_t page_width = 100;

struct Chart {
    struct Axis {
        std::string name;
        std::string unit;
    };
    struct Point {
        double x = 0;
        double y = 0;
    };
    struct Series {
        std::string name;
        std::vector<Point> points;
    };

    std::string title;
    Axis x;
    Axis y;
    std::vector<Series> series;
    bool log_x = false;  ///< In powers of two, labelled as sizes.
};

/// Lines of at most 100 columns that need no colour. The y axis is logarithmic where the values
/// span more than a factor of 100. Points that an axis cannot show are left out; with none left,
/// so is the chart.
std::vector<std::string> draw_chart(const Chart& chart);

/// "4K" for 4096 and "1M" for 1048576; all of its digits where that would not be exact.
std::string size_label(std::int64_t size);

/// Rounded to so many significant digits, with an exponent only at the extremes.
std::string number_label(double value, int digits = 4);

}  // namespace shmemtune
