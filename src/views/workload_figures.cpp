#include "views/workload_figures.h"

#include <map>

#include "stats/quantile.h"
#include "support/format.h"
#include "views/paired_figures.h"

namespace shmemtune::tune::workload {
namespace {

void add_speeds_figure(Document& document, const Outcome& outcome) {
    const bool is_fresh = outcome.rounds > 0;
    Chart::Series best{is_fresh ? "best" : "lead"};
    Chart::Series base{"baseline"};
    Chart::Series copy{"cudaMemcpyAsync"};
    for (const SizeOutcome& size : outcome.sizes) {
        const auto x = static_cast<double>(size.size);
        const Rated& shown = is_fresh ? size.best : size.lead;
        best.points.push_back({x, shown.speed, {}, describe(shown.shape)});
        base.points.push_back({x, size.base.speed});
        if (size.memcpy_speed) copy.points.push_back({x, *size.memcpy_speed});
    }
    document.figure({Chart{.x = {"size", "B"},
                           .y = {"bandwidth", "GB/s"},
                           .series = {std::move(best), std::move(base), std::move(copy)},
                           .log_x = true,
                           .least_y_ratio = 2},
                     formatted("The baseline is {}.", describe(baseline))});
}

}  // namespace

void add_size_figures(Document& document, const Report& report) {
    if (report.outcome.sizes.size() > 1) add_speeds_figure(document, report.outcome);
    std::vector<RowChart::Row> rows;
    for (const SizeOutcome& size : report.outcome.sizes) {
        if (size.best.shape != baseline && size.gain.speedup)
            rows.push_back(speedup_row(size_text(size.size), *size.gain.speedup));
    }
    add_speedups_figure(document, "speed-up over the baseline", std::move(rows),
                        report.record.request.threshold);
}

void add_ctas_figure(Document& document, const Report& report) {
    const std::int64_t size = report.outcome.headline()->size;
    std::map<Shape, std::vector<double>> speeds;
    for (const Batch& batch : report.record.batches) {
        if (batch.readings.empty() || !batch.problem.empty()) continue;
        // The first only warms the GPU up.
        for (const Reading& reading : std::span(batch.readings).subspan(1)) {
            if (reading.size == size && reading.fate == Fate::measured &&
                reading.shape != yardstick)
                speeds[reading.shape].push_back(reading.speed);
        }
    }
    Chart chart{.x = {"CTAs"}, .y = {"bandwidth at " + size_text(size), "GB/s"}, .log_x = true};
    chart.series = {{"plain"}, {"staged TMA"}};
    for (const auto& [shape, own] : speeds) {
        if (report.record.fault_of(shape)) continue;
        auto& points = chart.series[shape.route == Path::plain ? 0 : 1].points;
        const Chart::Point point{
            static_cast<double>(shape.ctas), median_value(own), {}, describe(shape)};
        if (points.empty() || points.back().x != point.x) points.push_back(point);
        if (point.y > points.back().y) points.back() = point;
    }
    document.figure({std::move(chart),
                     "The fastest candidate that was tried with so many CTAs, by the median of all "
                     "its launches. Luck flatters those that were launched once."});
}

}  // namespace shmemtune::tune::workload
