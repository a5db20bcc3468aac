#include "views/paired_figures.h"

#include "experiment/paired/speedup_text.h"
#include "support/format.h"

namespace shmemtune {

Chart::Axis metric_axis(const OutcomeMetric& metric, const PrintedUnit& unit) {
    if (!metric.pattern()) return {"wall time", "s"};
    return {"metric", std::string(unit.sure_name())};
}

std::string better_direction(const OutcomeMetric& metric) {
    return metric.maximize() ? "Higher is better." : "Lower is better.";
}

RowChart::Row speedup_row(std::string name, const Speedup& speedup) {
    const auto& [estimate, low, high] = speedup;
    if (!low || !high)
        return {std::move(name), estimate, {}, ratio_text(speedup) + ", with no interval"};
    return {std::move(name), estimate, Extent{*low, *high}, ratio_text(speedup)};
}

void add_speedups_figure(Document& document, std::string title, std::vector<RowChart::Row> rows,
                         double threshold) {
    document.figure(
        {RowChart{{std::move(title)}, std::move(rows), Extent{1 / (1 + threshold), 1 + threshold}},
         formatted("Right of 1 is faster. The shaded band is the threshold of {:g}%.",
                   100 * threshold)});
}

void add_timing_figures(Document& document, const PairedResult& runs, std::size_t candidate,
                        const PairedSettings& settings) {
    std::vector<RowChart::Row> rows;
    for (const ContrastResult& result : runs.contrasts) {
        const Contrast& contrast = result.contrast;
        if (contrast.figure || contrast.candidate != candidate || !result.judged.speedup) continue;
        rows.push_back(speedup_row("over " + runs.arms[contrast.baseline], *result.judged.speedup));
    }
    add_speedups_figure(document, "speed-up of " + runs.arms[candidate], std::move(rows),
                        settings.threshold);

    Chart chart{
        .x = {"round"},
        .y = metric_axis(settings.metric, runs.units.empty() ? PrintedUnit() : runs.units[0]),
        .least_y_ratio = 1.2};
    for (const std::string& arm : runs.arms) chart.series.push_back({arm});
    for (const ArmLaunch& launch : runs.launches) {
        if (launch.round == 0 || launch.is_set_aside) continue;
        const auto round = static_cast<double>(launch.round);
        if (launch.value) {
            chart.series[launch.arm].points.push_back({round, *launch.value});
        } else if (!launch.failure.empty()) {
            chart.failures.push_back(
                {.x = round, .note = formatted("{}: {}", runs.arms[launch.arm], launch.failure)});
        }
    }
    document.figure({std::move(chart),
                     "Each launch, without the warm-ups. " + better_direction(settings.metric)});
}

}  // namespace shmemtune
