#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "report/chart.h"
#include "report/node_diagram.h"

namespace shmemtune {

/// A row for each of a few named values.
struct RowChart {
    struct Row {
        std::string name;
        double value = 0;
        std::optional<Extent> interval;
        std::string text;  ///< The value as the reader should see it.
    };

    Chart::Axis axis;
    std::vector<Row> rows;
    /// With it the values are ratios, drawn as points around 1, and this range of them is too
    /// small to matter. Without it they are bars from zero.
    std::optional<Extent> negligible;
};

/// What a `Figure` shows.
struct Picture {
    std::variant<Chart, RowChart, NodeDiagram> content;
    std::string caption;  ///< Prose: how to read it.
};

}  // namespace shmemtune
