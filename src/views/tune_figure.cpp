#include "views/tune_figure.h"

#include <map>

#include "stats/quantile.h"
#include "support/format.h"
#include "views/paired_figures.h"
#include "views/tune_story.h"

namespace shmemtune::tune {
namespace {

/// By medians and without those that cannot win, as the report's table ranks them.
Chart::Series best_so_far(const Tuning& tuning) {
    Chart::Series best{"best median so far", {}, Chart::Style::steps};
    std::map<std::size_t, std::vector<double>> values;
    std::map<std::size_t, double> medians;
    const double sign = tuning.request.paired.metric.maximize() ? -1 : 1;
    for (double launch = 0; const Attempt& attempt : tuning.history.attempts) {
        ++launch;
        if (attempt.value && attempt.stage != RunStage::warm_up &&
            !tuning.history.entrants[attempt.arm].out) {
            values[attempt.arm].push_back(*attempt.value);
            medians[attempt.arm] = median_value(values[attempt.arm]);
        }
        if (medians.empty()) continue;
        const auto leader = std::ranges::min_element(
            medians, {}, [&](const auto& entry) { return sign * entry.second; });
        best.points.push_back({launch, leader->second});
    }
    return best;
}

}  // namespace

void add_search_figure(Document& document, const Tuning& tuning) {
    const OutcomeMetric& metric = tuning.request.paired.metric;
    Chart::Series others{"candidate", {}, Chart::Style::dots};
    Chart::Series own{"your settings", {}, Chart::Style::dots};
    Chart::Series lead{tuning.is_confirmed() ? "the winner" : "the lead", {}, Chart::Style::dots};
    Chart::Series barred{"cannot win", {}, Chart::Style::dots};
    Chart chart{.x = {"launch"}, .y = metric_axis(metric, tuning.unit), .least_y_ratio = 1.2};
    for (double launch = 0; const Attempt& attempt : tuning.history.attempts) {
        ++launch;
        const std::string_view stage = name_of(attempt.stage);
        if (chart.stages.empty() || chart.stages.back().name != stage)
            chart.stages.push_back({std::string(stage), {launch, launch}});
        chart.stages.back().x.high = launch;

        const Entrant& entrant = tuning.history.entrants[attempt.arm];
        const std::string name = changes_text(tuning.request.space(), entrant.candidate);
        if (!attempt.value) {
            if (!attempt.failure.empty())
                chart.failures.push_back({.x = launch, .note = name + ": " + attempt.failure});
        } else if (attempt.arm == RunHistory::baseline) {
            own.points.push_back({launch, *attempt.value});
        } else if (entrant.out) {
            barred.points.push_back(
                {launch, *attempt.value, {}, name + ": " + entrant.out->detail});
        } else {
            (attempt.arm == tuning.lead ? lead : others)
                .points.push_back({launch, *attempt.value, {}, name});
        }
    }
    chart.series = {std::move(others), std::move(own), std::move(lead), std::move(barred),
                    best_so_far(tuning)};
    document.figure({std::move(chart),
                     formatted("{} The best so far can fall back as a candidate is launched again. "
                               "Only the confirmation shows a gain.",
                               better_direction(metric))});
}

}  // namespace shmemtune::tune
