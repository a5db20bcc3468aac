#include "views/curves_view.h"

#include <set>
#include <span>

#include "report/picture.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/shell.h"
#include "views/curve_groups.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

constexpr std::size_t column_gap = 2;
constexpr std::size_t most_charted = 6;
constexpr std::size_t most_ranked = 24;

bool has_spread(const Point& point) {
    return point.repetitions > 1 && point.stddev && point.value > 0;
}

std::optional<Extent> spread_of(const Point& point) {
    if (!has_spread(point)) return std::nullopt;
    return Extent{point.value - *point.stddev, point.value + *point.stddev};
}

std::string spread_caption(const CurveGroup& group) {
    const bool has_bars = std::ranges::any_of(group.curves, [](const Curve& curve) {
        return std::ranges::any_of(curve.points, has_spread);
    });
    return has_bars ? "Error bars reach one standard deviation each way." : "";
}

std::string cell_of(const Point& point) {
    const std::string value = number_label(point.value);
    return has_spread(point) ? formatted("{} ±{:.1f}%", value, 100 * *point.stddev / point.value)
                             : value;
}

std::string value_title(const Curve& curve) {
    return formatted("{} ({})", curve.metric, curve.unit);
}

/// " at 4K", or nothing for a test with no size.
std::string at_size(const Curve& curve, const Point& point) {
    if (point.size == 0) return "";
    if (curve.size_is_threads) return " at " + count_of(point.size, "thread");
    const std::string size = size_label(point.size);
    return " at " + size + (is_digit(size.back()) ? " B" : "");
}

std::set<std::int64_t> sizes_of(std::span<const Curve> curves) {
    std::set<std::int64_t> sizes;
    for (const Curve& curve : curves) {
        for (const Point& point : curve.points) sizes.insert(point.size);
    }
    return sizes;
}

std::string title_of(const Curve& curve, const Labels& common) {
    const std::string title = labels_text(curve.labels, common);
    return title.empty() ? value_title(curve) : title;
}

std::string caption_of(const CurveGroup& group, const Labels& common) {
    const Curve& first = group.curves.front();
    std::set<int> repetitions;
    for (const Curve& curve : group.curves) {
        for (const Point& point : curve.points) {
            if (has_spread(point)) repetitions.insert(point.repetitions);
        }
    }
    std::string text = sentence(formatted("{} in {}{}; {} is better", first.metric, first.unit,
                                          common.empty() ? "" : ", with " + labels_text(common),
                                          first.higher_is_better ? "higher" : "lower"));
    if (repetitions.empty()) return text;
    return text + formatted(" ± is the standard deviation of {}{} repetitions.",
                            repetitions.size() > 1 ? "up to " : "", *repetitions.rbegin());
}

/// A title can wrap between its labels; a cell should not.
std::size_t columns_that_fit(const CurveGroup& group, const Labels& common) {
    std::size_t size_width = std::string_view("size (B)").size();
    std::size_t width = 1;
    for (const Curve& curve : group.curves) {
        const std::string title = title_of(curve, common);
        for (const std::string_view word : words(title)) width = std::max(width, word.size());
        for (const Point& point : curve.points) {
            width = std::max(width, cell_of(point).size());
            size_width = std::max(size_width, size_label(point.size).size());
        }
    }
    return std::max<std::size_t>(1, (page_width - size_width) / (width + column_gap));
}

Table side_by_side(std::span<const Curve> curves, const Labels& common) {
    Table table{{curves.front().size_is_threads ? "threads" : "size (B)"}};
    for (const Curve& curve : curves) table.header.push_back(title_of(curve, common));
    for (const std::int64_t size : sizes_of(curves)) {
        auto& row = table.rows.emplace_back(1, size_label(size));
        for (const Curve& curve : curves) {
            const auto point = std::ranges::lower_bound(curve.points, size, {}, &Point::size);
            row.push_back(point != curve.points.end() && point->size == size ? cell_of(*point)
                                                                             : "");
        }
    }
    return table;
}

void add_tables(Document& document, const CurveGroup& group, const Labels& common) {
    const std::size_t count = group.curves.size();
    const std::size_t most = columns_that_fit(group, common);
    const std::size_t tables = (count + most - 1) / most;
    const std::size_t each = (count + tables - 1) / tables;
    for (std::size_t first = 0; first < count; first += each) {
        const auto curves = std::span(group.curves).subspan(first, std::min(each, count - first));
        document.table(side_by_side(curves, common));
    }
}

/// The best, with each route's own best before any second one, so that routes can be compared.
std::vector<Curve> curves_to_chart(std::vector<Curve> curves) {
    if (curves.size() <= most_charted) return curves;
    std::ranges::stable_sort(curves, is_better);
    std::set<std::string> routes;
    std::vector<Curve> leaders;
    std::vector<Curve> others;
    for (Curve& curve : curves) {
        const bool leads = routes.insert(label_of(curve, "route")).second;
        (leads ? leaders : others).push_back(std::move(curve));
    }
    std::ranges::move(others, std::back_inserter(leaders));
    leaders.resize(most_charted);
    return leaders;
}

void add_chart(Document& document, const CurveGroup& group, const Labels& common) {
    const Curve& first = group.curves.front();
    Chart chart{
        .title = group.name,
        .x = first.size_is_threads ? Chart::Axis{"threads per block"} : Chart::Axis{"size", "B"},
        .y = {first.metric, first.unit},
        .log_x = true,
        .least_y_ratio = 2};
    for (const Curve& curve : curves_to_chart(group.curves)) {
        auto& series = chart.series.emplace_back();
        if (group.curves.size() > 1) series.name = title_of(curve, common);
        for (const Point& point : curve.points) {
            series.points.push_back(
                {static_cast<double>(point.size), point.value, spread_of(point)});
        }
    }
    if (group.curves.size() > most_charted) {
        document.paragraph(
            formatted("The chart shows the best {} of {} curves, by {}{}.", most_charted,
                      group.curves.size(), first.higher_is_better ? "peak" : "smallest size",
                      first.labels.contains("route") ? ", each route's best first" : ""));
    }
    document.figure({chart, spread_caption(group)}, draw_chart(chart));
}

/// With one size there is nothing to draw: the settings take the rows.
void add_ranking(Document& document, CurveGroup group, const Labels& common) {
    std::ranges::stable_sort(group.curves, is_better);
    const Curve& best = group.curves.front();
    Table table{{"setting", value_title(best) + at_size(best, best.points.front())}};
    const std::size_t count = group.curves.size();
    RowChart bars{{table.header.back()}};
    for (const Curve& curve : std::span(group.curves).first(std::min(count, most_ranked))) {
        const Point& point = curve.points.front();
        const std::string setting = labels_text(curve.labels, common);
        table.rows.push_back({setting, cell_of(point)});
        bars.rows.push_back({setting, point.value, spread_of(point), cell_of(point)});
    }
    document.table(without_empty_columns(std::move(table)));
    if (count > 2) document.figure({std::move(bars), spread_caption(group)});
    if (count > most_ranked) {
        document.paragraph(formatted("These are the best {} of {}. `--format json` has them all.",
                                     most_ranked, count));
    }
}

std::vector<std::string> headline_row(const std::string& name, const Curve& best) {
    const auto result = [&](const Point& point) {
        return formatted("{} {}{}", number_label(point.value), best.unit, at_size(best, point));
    };
    const Point& headline = headline_point(best);
    const std::string route = label_of(best, "route");
    const bool has_sizes = best.points.size() > 1;
    return {name + (route.empty() ? "" : " (" + route + ")"),
            (best.higher_is_better && has_sizes ? "peak " : "") + result(headline),
            best.higher_is_better && has_sizes ? result(best.points.back()) : "",
            labels_text(best.labels, {{"route", ""}})};
}

}  // namespace

void add_curves(Document& document, int heading_level, const std::vector<Curve>& curves) {
    for (const CurveGroup& group : group_curves(curves)) {
        const Labels common = common_labels(group.curves);
        document.heading(heading_level, group.name);
        document.paragraph(caption_of(group, common));
        if (sizes_of(group.curves).size() == 1) {
            add_ranking(document, group, common);
        } else {
            add_tables(document, group, common);
            add_chart(document, group, common);
        }
    }
}

Table headline_table(const std::vector<Curve>& curves) {
    Table table{{"Test", "Result", "At the largest size", "Best curve"}};
    for (const CurveGroup& group : group_curves(curves)) {
        std::vector<const Curve*> best;
        std::map<std::string, std::size_t> place_of_route;
        for (const Curve& curve : group.curves) {
            const auto [place, is_new] =
                place_of_route.try_emplace(label_of(curve, "route"), best.size());
            if (is_new) best.push_back(&curve);
            if (is_better(curve, *best[place->second])) best[place->second] = &curve;
        }
        for (const Curve* curve : best) table.rows.push_back(headline_row(group.name, *curve));
    }
    return without_empty_columns(std::move(table));
}

void add_next_steps(Document& document, const std::string& evidence_path) {
    const std::string safe_path = (evidence_path.starts_with('-') ? "./" : "") + evidence_path;
    const std::string operand = evidence_path.empty() ? "" : " " + shell_quote(safe_path);
    document.heading(2, "Next steps");
    document.list(
        {formatted("Transport: `shmemtune transport{}` finds the one that fits.", operand),
         formatted("NICs: `shmemtune nics{}` gives each PE its nearest NIC.", operand),
         "TMA: `shmemtune bench tma` measures whether it pays on this GPU."});
}

}  // namespace shmemtune
