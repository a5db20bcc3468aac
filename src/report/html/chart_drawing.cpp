#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>

#include "report/html/drawings.h"
#include "report/html/markup.h"
#include "report/html/scale.h"
#include "support/format.h"
#include "support/phrases.h"

// Places are percentages and not pixels, so that a narrow window shrinks the plot but not its text.
namespace shmemtune::html {
namespace {

/// A disc, a square, a triangle, a diamond, a triangle on its tip, and a ring.
constexpr std::array<std::string_view, 6> marker_shapes{
    "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "M-3-3h6v6h-6z",    "M0-4L3.5 2.5h-7z",
    "M0-4.5L4.5 0L0 4.5L-4.5 0z",        "M0 4L3.5-2.5h-7z", "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"};
constexpr std::string_view cross_shape = "M-4-4L4 4M-4 4L4-4";
/// With more ticks than this, a narrow window shows every second one.
constexpr std::size_t most_narrow_ticks = 7;

/// How a series differs from the others, with and without colour.
struct Look {
    std::string css_class;
    std::string_view shape;  ///< Empty for no marker.
    bool has_line = false;

    [[nodiscard]] std::string marker(double x, double y) const {
        if (shape.empty()) return "";
        return formatted(R"(<svg x="{:.2f}%" y="{:.2f}%"><path class="marker" d="{}"/></svg>)", x,
                         y, shape);
    }

    [[nodiscard]] std::string key() const {
        return formatted(R"(<svg class="{}">{}{}</svg>)", css_class,
                         has_line ? R"(<path class="line" d="M0 5H30"/>)" : "", marker(50, 50));
    }
};

Look look_of(const Chart::Series& series, std::size_t index) {
    if (series.style == Chart::Style::fit || series.style == Chart::Style::steps)
        return {"derived", "", true};
    index %= marker_shapes.size();
    return {formatted("s{}", index), marker_shapes[index], series.style == Chart::Style::line};
}

Look failure_look() {
    return {"failure", cross_shape};
}

/// Leaves only what the axes can show, in the order of x. Returns how many points it took out.
std::size_t keep_drawable(Chart& chart) {
    const auto is_off = [&](const Chart::Point& point) {
        return !is_drawable(point.x) || !is_drawable(point.y) ||
               (chart.log_x && (point.x < 1 || point.x > 0x1p62));
    };
    std::size_t lost = std::erase_if(chart.failures, is_off);
    for (Chart::Series& series : chart.series) {
        lost += std::erase_if(series.points, is_off);
        std::ranges::sort(series.points, {}, &Chart::Point::x);
    }
    return lost;
}

AxisScale x_scale(const Chart& chart) {
    std::vector<double> values;
    for (const Chart::Point& point : chart.failures) values.push_back(point.x);
    for (const Chart::Series& series : chart.series) {
        for (const Chart::Point& point : series.points) values.push_back(point.x);
    }
    return chart.log_x ? AxisScale::of_sizes(values) : AxisScale::counting(values);
}

AxisScale y_scale(const Chart& chart) {
    std::vector<double> values;
    std::vector<double> ends;
    if (chart.reference) values.push_back(*chart.reference);
    for (const Chart::Series& series : chart.series) {
        for (const Chart::Point& point : series.points) {
            values.push_back(point.y);
            if (point.interval)
                ends.insert(ends.end(), {point.interval->low, point.interval->high});
        }
    }
    // An interval that reaches zero runs off a logarithmic axis, and does not change its kind.
    const auto is_positive = [](double value) { return value > 0; };
    if (chart.least_y_ratio && std::ranges::all_of(values, is_positive))
        std::erase_if(ends, std::not_fn(is_positive));
    values.insert(values.end(), ends.begin(), ends.end());
    return chart.least_y_ratio ? AxisScale::logarithmic(values, *chart.least_y_ratio)
                               : AxisScale::linear(values);
}

class ChartDrawing {
public:
    explicit ChartDrawing(const Chart& chart)
        : chart_(chart), x_(x_scale(chart)), y_(y_scale(chart)) {}

    [[nodiscard]] std::string whole() const {
        const std::string title = escape(y_.title(chart_.y));
        std::string marks;
        for (std::size_t i = 0; i < chart_.series.size(); ++i) marks += series_marks(i);
        for (const Chart::Point& failure : chart_.failures)
            marks += formatted("<g class=\"failure\">{}</g>",
                               failure_look().marker(x_.percent(failure.x), 0));
        return formatted(
            "<b>{0}</b>\n{1}<div class=\"plot{2}\"><svg role=\"img\" aria-label=\"{0}\">\n"
            "{3}{4}</svg>\n{5}{6}</div><div class=\"x-title\">{7}</div>\n",
            title, legend(), chart_.stages.empty() ? "" : " staged", backdrop(), marks,
            stage_names(), tips(), escape(x_.title(chart_.x)));
    }

private:
    [[nodiscard]] double from_top(double value) const { return 100 - y_.percent(value); }

    /// A stage reaches half a step beyond its first and its last point.
    [[nodiscard]] Extent place_of(const Chart::Stage& stage) const {
        const double left = x_.percent(stage.x.low - 0.5);
        return {left, std::max(left, x_.percent(stage.x.high + 0.5))};
    }

    [[nodiscard]] std::string backdrop() const {
        std::string svg;
        for (std::size_t i = 1; i < chart_.stages.size(); i += 2) {
            const auto [left, right] = place_of(chart_.stages[i]);
            svg += formatted(R"(<rect class="shade" x="{:.2f}%" width="{:.2f}%" height="100%"/>)",
                             left, right - left);
        }
        const auto level = [&](std::string_view css_class, double value) {
            return formatted(R"(<line class="{0}" x2="100%" y1="{1:.2f}%" y2="{1:.2f}%"/>)",
                             css_class, from_top(value));
        };
        for (const auto& [value, label] : y_.ticks()) {
            svg += level("grid", value);
            svg += formatted(R"(<text x="-6" y="{:.2f}%" dy="4" text-anchor="end">{}</text>)",
                             from_top(value), label);
        }
        for (std::size_t i = 0; const auto& [value, label] : x_.ticks()) {
            const bool is_minor = i++ % 2 == 1 && x_.ticks().size() > most_narrow_ticks;
            svg += formatted(
                R"(<line class="grid" x1="{0:.2f}%" x2="{0:.2f}%" y2="100%"/>)"
                R"(<text{1} x="{0:.2f}%" y="100%" dy="17" text-anchor="middle">{2}</text>)",
                x_.percent(value), is_minor ? " class=\"minor\"" : "", label);
        }
        if (chart_.reference) svg += level("reference", *chart_.reference);
        return svg + "<rect class=\"frame\" width=\"100%\" height=\"100%\"/>\n";
    }

    [[nodiscard]] std::string stage_names() const {
        constexpr double least_width = 4;
        constexpr double least_narrow_width = 15;
        std::string markup;
        for (const Chart::Stage& stage : chart_.stages) {
            const auto [left, right] = place_of(stage);
            if (right - left < least_width) continue;
            markup +=
                formatted(R"(<div class="stage{}" style="left:{:.2f}%;width:{:.2f}%">{}</div>)",
                          right - left < least_narrow_width ? " minor" : "", left, right - left,
                          escape(stage.name));
        }
        return markup;
    }

    [[nodiscard]] std::string series_marks(std::size_t index) const {
        const Chart::Series& series = chart_.series[index];
        const Look look = look_of(series, index);
        std::string path;
        std::string marks;
        for (const Chart::Point& point : series.points) {
            const double x = x_.percent(point.x);
            const bool steps = series.style == Chart::Style::steps;
            path += formatted("{}{:.2f}{}{:.2f}",
                              path.empty() ? "M"
                              : steps      ? "H"
                                           : "L",
                              x, steps && !path.empty() ? "V" : " ", from_top(point.y));
            if (point.interval) {
                marks += formatted(
                    R"(<svg x="{0:.2f}%"><line class="whisker" y1="{1:.2f}%" y2="{2:.2f}%"/>)"
                    R"(<line class="whisker" x1="-3" x2="3" y1="{1:.2f}%" y2="{1:.2f}%"/>)"
                    R"(<line class="whisker" x1="-3" x2="3" y1="{2:.2f}%" y2="{2:.2f}%"/></svg>)",
                    x, from_top(point.interval->low), from_top(point.interval->high));
            }
            marks += look.marker(x, from_top(point.y));
        }
        const std::string line =
            look.has_line && !path.empty()
                ? formatted(R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none">)"
                            R"(<path class="line" d="{}"/></svg>)",
                            path)
                : "";
        return formatted("<g class=\"{}\">{}{}</g>\n", look.css_class, line, marks);
    }

    [[nodiscard]] std::string legend() const {
        std::string keys;
        for (std::size_t i = 0; i < chart_.series.size(); ++i) {
            const Chart::Series& series = chart_.series[i];
            if (series.name.empty() || series.points.empty()) continue;
            keys += formatted("<span>{}{}</span>", look_of(series, i).key(), escape(series.name));
        }
        if (!chart_.failures.empty())
            keys += formatted("<span>{}failed</span>", failure_look().key());
        return keys.empty() ? "" : formatted("<div class=\"legend\">{}</div>\n", keys);
    }

    [[nodiscard]] std::string tip_line(std::size_t index, const Chart::Point& point) const {
        const Chart::Series& series = chart_.series[index];
        return formatted("<div>{}{}{}<b>{}</b> {}{}{}{}</div>", look_of(series, index).key(),
                         escape(series.name), series.name.empty() ? "" : ": ",
                         number_label(point.y), escape(chart_.y.unit),
                         point.interval
                             ? formatted(" ({} to {})", number_label(point.interval->low),
                                         number_label(point.interval->high))
                             : "",
                         point.note.empty() ? "" : "<br>", prose(point.note));
    }

    /// One for each x, so that no point can hide another's value.
    [[nodiscard]] std::string tips() const {
        std::map<double, std::string> lines;
        for (const Chart::Point& failure : chart_.failures)
            lines[failure.x] +=
                formatted("<div>{}{}</div>", failure_look().key(), prose(failure.note));
        for (std::size_t i = 0; i < chart_.series.size(); ++i) {
            for (const Chart::Point& point : chart_.series[i].points)
                lines[point.x] += tip_line(i, point);
        }
        std::string markup;
        double left = 0;
        for (auto at = lines.begin(); at != lines.end(); ++at) {
            const auto next = std::next(at);
            const double middle = x_.percent(at->first);
            const double right = next == lines.end() ? 100 : (middle + x_.percent(next->first)) / 2;
            markup += formatted(R"(<div class="at" style="left:{:.2f}%;width:{:.2f}%"></div>)"
                                "<div class=\"tip\" style=\"{}:{:.2f}%\">{}{}</div>\n",
                                left, right - left, middle < 50 ? "left" : "right",
                                std::min(middle, 100 - middle) + 2, escape(x_text(at->first)),
                                at->second);
            left = right;
        }
        return markup;
    }

    [[nodiscard]] std::string x_text(double x) const {
        std::string text =
            formatted("{}: {}", axis_title(chart_.x, false),
                      chart_.log_x ? size_label(std::llround(x)) : formatted("{:g}", x));
        for (const Chart::Stage& stage : chart_.stages) {
            if (stage.x.low <= x && x <= stage.x.high) text += formatted(", {}", stage.name);
        }
        return text;
    }

    const Chart& chart_;
    AxisScale x_;
    AxisScale y_;
};

}  // namespace

std::string drawing_of(const Chart& chart) {
    Chart shown = chart;
    const std::size_t lost = keep_drawable(shown);
    const auto is_empty = [](const Chart::Series& series) { return series.points.empty(); };
    if (std::ranges::all_of(shown.series, is_empty)) return "";
    return ChartDrawing(shown).whole() +
           (lost == 0
                ? ""
                : formatted("<p>These axes have no place for {}.</p>\n", count_of(lost, "point")));
}

}  // namespace shmemtune::html
