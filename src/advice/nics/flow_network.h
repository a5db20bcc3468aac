#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace shmemtune {

/// A network of unit edges that carries a cheapest maximum flow, and can move between all flows
/// that are as cheap.
class FlowNetwork {
public:
    struct Edge {
        std::size_t from;
        std::size_t to;
        std::int64_t cost;
        bool used = false;
        bool frozen = false;
    };

    explicit FlowNetwork(std::size_t vertices) : touching_(vertices) {}

    /// Returns the edge's number.
    std::size_t add_edge(std::size_t from, std::size_t to, std::int64_t cost);

    /// Returns the size of the flow.
    std::size_t solve(std::size_t source, std::size_t sink);

    /// Of these edges, which leave one vertex, puts flow on the first that an equally cheap flow
    /// uses, and freezes it so that no later call undoes it. Frozen edges are passed over.
    const Edge& freeze_first_possible(const std::vector<std::size_t>& choices);

private:
    [[nodiscard]] bool is_tight(const Edge& edge) const {
        return edge.cost + potential_[edge.from] == potential_[edge.to];
    }

    std::vector<Edge> edges_;
    std::vector<std::vector<std::size_t>> touching_;
    std::vector<std::int64_t> potential_;
};

}  // namespace shmemtune
