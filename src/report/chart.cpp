#include "report/chart.h"

#include <cmath>
#include <numeric>

#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr int plot_width = 79;
constexpr int plot_height = 17;
constexpr int rows_between_labels = 4;
constexpr double widest_linear_range = 100;
constexpr double largest_size = 0x1p62;
constexpr std::string_view marks = "*o+x#@%$";
constexpr char overlap_mark = '=';

/// Maps values to the cells 0 to `cells - 1`.
struct Scale {
    double low = 0;
    double high = 0;
    bool is_log = false;
    int cells = 1;

    [[nodiscard]] double stretch(double value) const { return is_log ? std::log2(value) : value; }

    [[nodiscard]] int cell_of(double value) const {
        const double range = stretch(high) - stretch(low);
        if (range <= 0 || !std::isfinite(range)) return cells / 2;
        return static_cast<int>(std::lround((stretch(value) - stretch(low)) / range * (cells - 1)));
    }

    [[nodiscard]] double value_at(int cell) const {
        const double place = std::lerp(stretch(low), stretch(high), cell / (cells - 1.0));
        return is_log ? std::exp2(place) : place;
    }
};

bool can_show(const Chart& chart, const Chart::Point& point) {
    return std::isfinite(point.x) && std::isfinite(point.y) &&
           (!chart.log_x || (point.x >= 1 && point.x <= largest_size));
}

std::string fitted(std::string_view text) {
    std::string line = printable(text);
    std::ranges::replace(line, '\n', ' ');
    if (line.size() <= page_width) return line;
    std::size_t end = page_width - 3;
    while ((line[end] & 0xc0) == 0x80) --end;
    return line.substr(0, end) + "...";
}

std::vector<std::string> plot(const Chart& chart, const Scale& x, const Scale& y) {
    std::vector<std::string> rows(plot_height, std::string(plot_width, ' '));
    for (std::size_t i = 0; i < chart.series.size(); ++i) {
        const char mark = marks[i % marks.size()];
        for (const Chart::Point& point : chart.series[i].points) {
            if (!can_show(chart, point)) continue;
            char& cell = rows[y.cell_of(point.y)][x.cell_of(point.x)];
            cell = cell == ' ' || cell == mark ? mark : overlap_mark;
        }
    }
    return rows;
}

/// Evenly spaced, and few enough that their labels never touch.
std::vector<double> ticks_of(const Scale& x) {
    constexpr int most_gaps = 12;
    if (!x.is_log) return {x.low, std::midpoint(x.low, x.high), x.high};
    const int first = static_cast<int>(std::ceil(std::log2(x.low)));
    const int last = static_cast<int>(std::floor(std::log2(x.high)));
    if (last <= first) return {x.low, x.high};
    std::vector<double> ticks;
    const int step = (last - first + most_gaps - 1) / most_gaps;
    for (int power = last; power >= first; power -= step) ticks.push_back(std::exp2(power));
    std::ranges::reverse(ticks);
    return ticks;
}

/// The rule with its ticks, and the labels under them.
void add_x_axis(std::vector<std::string>& lines, const Scale& x, std::size_t margin) {
    std::string rule = std::string(margin - 1, ' ') + "+" + std::string(plot_width, '-');
    std::string labels;
    for (const double tick : ticks_of(x)) {
        const std::string label = x.is_log ? size_label(std::llround(tick)) : number_label(tick, 3);
        const std::size_t column = margin + x.cell_of(tick);
        const std::size_t start = std::min(column - std::min(column, label.size() / 2),
                                           page_width - std::min(page_width, label.size()));
        if (!labels.empty() && start <= labels.size()) continue;
        rule[column] = '+';
        labels.resize(start, ' ');
        labels += label;
    }
    lines.push_back(rule);
    lines.push_back(labels);
}

void add_legend(std::vector<std::string>& lines, const Chart& chart, bool has_overlap) {
    std::vector<std::string> entries;
    for (std::size_t i = 0; i < chart.series.size(); ++i) {
        if (chart.series[i].name.empty()) continue;
        entries.push_back(
            fitted(formatted("{} {}", marks[i % marks.size()], chart.series[i].name)));
    }
    if (has_overlap) entries.push_back(formatted("{} several", overlap_mark));
    constexpr std::string_view gap = "    ";
    for (bool first = true; const std::string& entry : entries) {
        if (first || lines.back().size() + gap.size() + entry.size() > page_width) {
            lines.push_back(entry);
        } else {
            lines.back().append(gap).append(entry);
        }
        first = false;
    }
}

}  // namespace

std::string axis_title(const Chart::Axis& axis, bool is_log) {
    return axis.name + (axis.unit.empty() ? "" : " (" + axis.unit + ")") +
           (is_log ? ", log scale" : "");
}

std::vector<std::string> draw_chart(const Chart& chart) {
    std::vector<Chart::Point> shown;
    for (const Chart::Series& series : chart.series) {
        std::ranges::copy_if(series.points, std::back_inserter(shown),
                             [&](const Chart::Point& point) { return can_show(chart, point); });
    }
    if (shown.empty()) return {};
    const auto [left, right] = std::ranges::minmax(shown, {}, &Chart::Point::x);
    const auto [bottom, top] = std::ranges::minmax(shown, {}, &Chart::Point::y);
    const bool log_y = bottom.y > 0 && top.y > widest_linear_range * bottom.y;
    const Scale x{left.x, right.x, chart.log_x, plot_width};
    // From zero, so that noise does not look like a trend.
    const Scale y{log_y ? bottom.y : std::min(bottom.y, 0.0), top.y, log_y, plot_height};

    std::vector<std::string> labels(plot_height);
    for (int row = 0; row < plot_height; row += rows_between_labels) {
        labels[row] = number_label(y.value_at(row), 3);
    }
    const std::size_t width = std::ranges::max(labels, {}, &std::string::size).size();

    std::vector<std::string> lines{
        fitted((chart.title.empty() ? "" : chart.title + ": ") + axis_title(chart.y, log_y))};
    const std::vector<std::string> rows = plot(chart, x, y);
    for (int row = plot_height - 1; row >= 0; --row) {
        lines.push_back(formatted("{:>{}} |{}", labels[row], width, rows[row]));
        lines.back().erase(lines.back().find_last_not_of(' ') + 1);
    }
    add_x_axis(lines, x, width + 2);
    lines.push_back(fitted(std::string(width + 2, ' ') + axis_title(chart.x, chart.log_x)));
    add_legend(lines, chart, includes(join(rows, ""), overlap_mark));
    return lines;
}

std::string size_label(std::int64_t size) {
    constexpr std::string_view suffixes = "KMGT";
    std::size_t steps = 0;
    for (; size != 0 && size % 1024 == 0 && steps < suffixes.size(); ++steps) size /= 1024;
    return steps == 0 ? std::to_string(size) : formatted("{}{}", size, suffixes[steps - 1]);
}

std::string number_label(double value, int digits) {
    if (value == 0) return "0";
    const double exponent = std::floor(std::log10(std::abs(value)));
    if (!(exponent >= -6 && exponent < 9)) return formatted("{:.{}g}", value, digits);
    return formatted("{:.{}f}", value, std::max(0, digits - 1 - static_cast<int>(exponent)));
}

}  // namespace shmemtune
