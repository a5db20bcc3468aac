#include <algorithm>

#include "report/html/drawings.h"
#include "report/html/markup.h"
#include "report/html/scale.h"
#include "support/format.h"

namespace shmemtune::html {
namespace {

AxisScale row_scale(const RowChart& chart) {
    std::vector<double> values;
    for (const RowChart::Row& row : chart.rows) {
        values.push_back(row.value);
        if (row.interval) values.insert(values.end(), {row.interval->low, row.interval->high});
    }
    if (!chart.negligible) return AxisScale::linear(values);
    values.insert(values.end(), {1, chart.negligible->low, chart.negligible->high});
    constexpr double least_ratio = 1.1;
    return AxisScale::logarithmic(values, least_ratio);
}

std::string upright_line(std::string_view css_class, double x) {
    return formatted(R"(<line class="{0}" x1="{1:.2f}%" x2="{1:.2f}%" y2="100%"/>)", css_class, x);
}

std::string stripe(std::string_view css_class, double from, double to, int height) {
    return formatted(R"(<rect class="{}" x="{:.2f}%" width="{:.2f}%" y="{}%" height="{}%"/>)",
                     css_class, std::min(from, to), std::max(from, to) - std::min(from, to),
                     (100 - height) / 2, height);
}

std::string row_marks(const RowChart& chart, const RowChart::Row& row, const AxisScale& scale) {
    std::string svg;
    for (const AxisScale::Tick& tick : scale.ticks())
        svg += upright_line("grid", scale.percent(tick.value));
    if (chart.negligible) {
        svg += stripe("shade", scale.percent(chart.negligible->low),
                      scale.percent(chart.negligible->high), 100);
    }
    svg += upright_line("reference", scale.percent(chart.negligible ? 1 : 0));
    if (!is_drawable(row.value)) return svg;
    const double x = scale.percent(row.value);
    svg += chart.negligible
               ? formatted(R"(<circle class="marker" cx="{:.2f}%" cy="50%" r="4"/>)", x)
               : stripe("bar", scale.percent(0), x, 60);
    if (!row.interval) return svg;
    return svg +
           formatted(R"(<line class="whisker{}" x1="{:.2f}%" x2="{:.2f}%" y1="50%" y2="50%"/>)",
                     chart.negligible ? "" : " over", scale.percent(row.interval->low),
                     scale.percent(row.interval->high));
}

}  // namespace

std::string drawing_of(const RowChart& chart) {
    if (std::ranges::none_of(chart.rows, is_drawable, &RowChart::Row::value)) return "";
    const AxisScale scale = row_scale(chart);
    std::string markup =
        formatted("<b>{}</b>\n<div class=\"rows\">\n", escape(scale.title(chart.axis)));
    for (const RowChart::Row& row : chart.rows) {
        markup += formatted("<span>{}</span><svg class=\"s0\">{}</svg><span>{}</span>\n",
                            prose(row.name), row_marks(chart, row, scale), escape(row.text));
    }
    markup += "<span></span><svg>";
    for (std::size_t i = 0; const auto& [value, label] : scale.ticks()) {
        markup += formatted(R"(<text{} x="{:.2f}%" y="16" text-anchor="middle">{}</text>)",
                            i++ % 2 == 1 ? " class=\"minor\"" : "", scale.percent(value), label);
    }
    return markup + "</svg></div>\n";
}

}  // namespace shmemtune::html
