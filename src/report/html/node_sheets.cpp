#include "report/html/node_sheets.h"

#include <algorithm>

namespace shmemtune::html {
namespace {

/// A frame's label takes about a row too.
constexpr std::size_t rows_on_sheet = 38;

std::size_t height_in_rows(const NodeDiagram::Domain& domain) {
    std::size_t rows = 1;
    for (const NodeDiagram::Cluster& cluster : domain.clusters) rows += 1 + rows_of(cluster);
    return rows;
}

std::vector<std::size_t> share_of(const std::vector<std::size_t>& all, std::size_t part,
                                  std::size_t parts) {
    const auto at = [&](std::size_t i) {
        return all.begin() + static_cast<std::ptrdiff_t>(all.size() * i / parts);
    };
    return {at(part), at(part + 1)};
}

std::vector<NodeDiagram::Domain> parts_of(const NodeDiagram::Domain& domain) {
    constexpr std::size_t most_rows = rows_on_sheet - 2;
    std::vector<NodeDiagram::Domain> parts{{domain.label, domain.is_placed}};
    for (const NodeDiagram::Cluster& cluster : domain.clusters) {
        const std::size_t count = (rows_of(cluster) + most_rows - 1) / most_rows;
        for (std::size_t i = 0; i < count; ++i) {
            NodeDiagram::Cluster piece{cluster.label, share_of(cluster.gpus, i, count),
                                       share_of(cluster.ports, i, count)};
            if (i > 0 && !piece.label.empty()) piece.label += ", continued";
            if (height_in_rows(parts.back()) + 1 + rows_of(piece) > rows_on_sheet)
                parts.push_back({domain.label + ", continued", domain.is_placed});
            parts.back().clusters.push_back(std::move(piece));
        }
    }
    return parts;
}

}  // namespace

std::size_t rows_of(const NodeDiagram::Cluster& cluster) {
    return std::max(cluster.gpus.size(), cluster.ports.size());
}

std::vector<Sheet> sheets_of(const std::vector<NodeDiagram::Domain>& domains) {
    std::vector<Sheet> sheets;
    std::size_t room = 0;
    for (const NodeDiagram::Domain& domain : domains) {
        for (NodeDiagram::Domain& part : parts_of(domain)) {
            const std::size_t rows = height_in_rows(part);
            if (rows > room) {
                sheets.emplace_back();
                room = rows_on_sheet;
            }
            room -= rows;
            sheets.back().push_back(std::move(part));
        }
    }
    return sheets;
}

}  // namespace shmemtune::html
