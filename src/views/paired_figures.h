#pragma once

#include "experiment/paired/paired_run.h"
#include "report/document.h"
#include "report/picture.h"

/// The figures of paired runs.
namespace shmemtune {

/// What the user's program was measured by.
Chart::Axis metric_axis(const OutcomeMetric& metric, const PrintedUnit& unit);

/// "Lower is better."
std::string better_direction(const OutcomeMetric& metric);

RowChart::Row speedup_row(std::string name, const Speedup& speedup);

/// Points with their intervals around 1. `threshold` is a share, such as 0.02.
void add_speedups_figure(Document& document, std::string title, std::vector<RowChart::Row> rows,
                         double threshold);

/// The candidate's speed-up over each other arm, and every arm's launches round by round.
void add_timing_figures(Document& document, const PairedResult& runs, std::size_t candidate,
                        const PairedSettings& settings);

}  // namespace shmemtune
