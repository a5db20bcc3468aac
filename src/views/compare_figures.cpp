#include "views/compare_figures.h"

#include <cmath>

#include "report/picture.h"
#include "support/format.h"
#include "support/text.h"
#include "views/compare_prose.h"

namespace shmemtune::compare {
namespace {

constexpr std::size_t least_charted_sizes = 3;

Chart chart_by_size(const CurveResult& curve, Chart::Axis y) {
    return {.x = {"size", curve.a->size_is_bytes ? "bytes" : ""}, .y = std::move(y), .log_x = true};
}

double x_of(const SizeResult& size) {
    return static_cast<double>(size.contrast.cost.size);
}

/// B's time over A's, less 1, times `scale`. As in the table, medians alone get no interval.
std::optional<Extent> change_interval(const SizeResult& size, Footing footing, double scale) {
    if (footing == Footing::medians || !size.slowdown.low) return std::nullopt;
    return Extent{scale * std::expm1(*size.slowdown.low), scale * std::expm1(*size.slowdown.high)};
}

/// Those named, and where one line fits all sizes also those that are real but too small to name.
std::vector<FittedTerm> drawn_terms(const Attribution& attribution) {
    if (attribution.named.empty() || attribution.step) return {};
    std::vector<FittedTerm> terms = attribution.terms;
    std::erase_if(terms, [&](const FittedTerm& term) {
        return !includes(attribution.named, term.term) &&
               (attribution.bend || !attribution.misfits.empty() || !term.cost.excludes_zero());
    });
    return terms;
}

Chart::Series fitted_line(const CurveResult& curve) {
    const Attribution& attribution = curve.attribution;
    const std::vector<FittedTerm> terms = drawn_terms(attribution);
    if (terms.empty()) return {};
    std::vector<std::string_view> names;
    for (const FittedTerm& term : terms) names.push_back(name_of(term.term));
    Chart::Series line{formatted("fit, {}", join(names, " + ")), {}, Chart::Style::fit};
    for (const SizeResult& size : curve.sizes) {
        const CostPoint& point = size.contrast.cost;
        double sum = 0;
        for (const FittedTerm& term : terms) {
            const bool is_hidden = term.term == Term::per_byte && attribution.bend &&
                                   point.size < attribution.bend->from;
            if (!is_hidden) sum += term.cost.estimate * amount_of(term.term, point);
        }
        line.points.push_back({x_of(size), sum});
    }
    return line;
}

}  // namespace

void add_sides_figure(Document& document, const CurveResult& curve) {
    const Unit& unit = curve.a->unit;
    if (curve.sizes.size() < least_charted_sizes || curve.b->unit.kind != unit.kind) return;
    const bool is_time = unit.kind == Unit::Kind::time;
    Chart chart = chart_by_size(curve, {is_time ? "time" : "speed", unit.name});
    chart.least_y_ratio = 2;
    chart.series = {{"A"}, {"B"}};
    for (const SizeResult& size : curve.sizes) {
        for (const std::size_t side : {0, 1}) {
            chart.series[side].points.push_back(
                {x_of(size), unit.value_of(size.contrast.times[side], size.contrast.cost.size)});
        }
    }
    document.figure({std::move(chart), is_time ? "Lower is better." : "Higher is better."});
}

void add_change_figure(Document& document, const CurveResult& curve, Footing footing,
                       bool in_text) {
    if (curve.sizes.size() < least_charted_sizes) return;
    Chart chart = chart_by_size(curve, {"B's time over A's", "change in %"});
    chart.series = {{"B"}, {"A"}};
    for (const SizeResult& size : curve.sizes) {
        chart.series[0].points.push_back({x_of(size), 100 * std::expm1(size.slowdown.estimate),
                                          change_interval(size, footing, 100)});
        chart.series[1].points.push_back({x_of(size), 0});
    }
    std::vector<std::string> as_text = in_text ? draw_chart(chart) : std::vector<std::string>();
    chart.series = {{"", std::move(chart.series[0].points)}};
    chart.y = {"change in time, from A to B", "%"};
    chart.reference = 0;
    const bool has_bars = change_interval(curve.sizes.front(), footing, 1).has_value();
    document.figure(
        {std::move(chart), formatted("Above zero, B is slower.{}",
                                     has_bars ? " Bars are the table's intervals." : "")},
        std::move(as_text));
}

void add_fit_figure(Document& document, const CurveResult& curve, Footing footing) {
    if (curve.sizes.size() < least_charted_sizes || curve.attribution.terms.empty()) return;
    Chart::Series measured{"measured", {}, Chart::Style::dots};
    for (const SizeResult& size : curve.sizes) {
        const ContrastAtSize& at = size.contrast;
        const double difference = at.cost.difference;
        measured.points.push_back(
            {x_of(size), difference,
             footing == Footing::medians && at.rounding > 0
                 ? Extent{difference - at.rounding, difference + at.rounding}
                 : change_interval(size, footing, at.cost.time),
             includes(curve.attribution.misfits, at.cost.size) ? "No term explains it." : ""});
    }
    const bool has_bars = std::ranges::any_of(
        measured.points, [](const Chart::Point& point) { return point.interval.has_value(); });
    Chart chart = chart_by_size(curve, {"B's time less A's", "\u00b5s"});
    chart.least_y_ratio = 2;
    chart.reference = 0;
    chart.series = {std::move(measured), fitted_line(curve)};
    const bool is_fitted = !chart.series.back().points.empty();
    document.figure(
        {std::move(chart),
         joined_sentences(
             {is_fitted ? formatted("The fit finds {}.", cost_phrase(curve.attribution, *curve.a))
                        : "No cost is named, so no line is drawn.",
              !has_bars ? ""
              : footing == Footing::medians
                  ? "Bars show the rounding of the printed digits, and not the noise."
                  : "Bars are the table's intervals, applied to A's time."})});
}

}  // namespace shmemtune::compare
