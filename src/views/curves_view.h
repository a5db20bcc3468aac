#pragma once

#include <string>
#include <vector>

#include "model/curve.h"
#include "report/document.h"
#include "views/json.h"

namespace shmemtune {

/// For each test and unit: a heading, its curves side by side, and a chart.
void add_curves(Document& document, int heading_level, const std::vector<Curve>& curves);

/// A row for each test, unit and route, from its best curve.
Table headline_table(const std::vector<Curve>& curves);

/// Ends a report. With an empty path, the commands that it offers probe the machine.
void add_next_steps(Document& document, const std::string& evidence_path);

Json curves_json(const std::vector<Curve>& curves);

/// Curves with what to put in the leading columns of their rows.
struct CsvCurves {
    std::vector<std::string> leading_cells;
    std::vector<Curve> curves;
};

/// A row for each point. Text that a spreadsheet would take for a formula gets a `'` before it.
std::string curves_csv(const std::vector<std::string>& leading_titles,
                       const std::vector<CsvCurves>& parts);

}  // namespace shmemtune
