#include "advice/nics/flow_network.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/bellman_ford_shortest_paths.hpp>
#include <boost/graph/successive_shortest_path_nonnegative_weights.hpp>
#include <stdexcept>

namespace shmemtune {
namespace {

using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;

struct Arc {
    std::int64_t capacity;
    std::int64_t cost;
    std::int64_t residual = 0;
    Traits::edge_descriptor reverse;
};

using Graph =
    boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Arc>;

constexpr std::size_t unreached = -1;

/// Shortest distances in the residual network. An edge can change in an optimal flow only if its
/// cost is the difference of the two at its ends.
std::vector<std::int64_t> potentials(const std::vector<FlowNetwork::Edge>& edges,
                                     std::size_t vertices) {
    Graph residual(vertices);
    for (const auto& edge : edges) {
        if (edge.used) {
            boost::add_edge(edge.to, edge.from, Arc{1, -edge.cost}, residual);
        } else {
            boost::add_edge(edge.from, edge.to, Arc{1, edge.cost}, residual);
        }
    }
    std::vector<std::int64_t> distance(vertices, 0);
    boost::bellman_ford_shortest_paths(
        residual, vertices,
        boost::weight_map(boost::get(&Arc::cost, residual)).distance_map(distance.data()));
    return distance;
}

}  // namespace

std::size_t FlowNetwork::add_edge(std::size_t from, std::size_t to, std::int64_t cost) {
    touching_[from].push_back(edges_.size());
    touching_[to].push_back(edges_.size());
    edges_.push_back({from, to, cost});
    return edges_.size() - 1;
}

std::size_t FlowNetwork::solve(std::size_t source, std::size_t sink) {
    Graph graph(touching_.size());
    std::vector<Traits::edge_descriptor> arcs;
    for (const Edge& edge : edges_) {
        const auto forward = boost::add_edge(edge.from, edge.to, Arc{1, edge.cost}, graph).first;
        graph[forward].reverse =
            boost::add_edge(edge.to, edge.from, Arc{0, -edge.cost, 0, forward}, graph).first;
        arcs.push_back(forward);
    }
    std::vector<Traits::edge_descriptor> predecessor(touching_.size());
    // Unsigned, since Boost sums the "infinite" distances of vertices that it cannot reach.
    std::vector<std::uint64_t> distance(touching_.size());
    std::vector<std::uint64_t> previous_distance(touching_.size());
    boost::successive_shortest_path_nonnegative_weights(
        graph, source, sink, boost::get(&Arc::capacity, graph), boost::get(&Arc::residual, graph),
        boost::get(&Arc::cost, graph), boost::get(&Arc::reverse, graph),
        boost::get(boost::vertex_index, graph), predecessor.data(), distance.data(),
        previous_distance.data());

    std::size_t flow = 0;
    for (std::size_t i = 0; i < edges_.size(); ++i) {
        edges_[i].used = graph[arcs[i]].residual == 0;
        if (edges_[i].used && edges_[i].from == source) ++flow;
    }
    potential_ = potentials(edges_, touching_.size());
    return flow;
}

const FlowNetwork::Edge& FlowNetwork::freeze_first_possible(
    const std::vector<std::size_t>& choices) {
    // For each vertex, the first edge of a free path back to where the choices start.
    const std::size_t start = edges_[choices.front()].from;
    std::vector<std::size_t> way_back(touching_.size(), unreached);
    std::vector<std::size_t> queue{start};
    for (std::size_t next = 0; next < queue.size(); ++next) {
        for (const std::size_t number : touching_[queue[next]]) {
            const Edge& edge = edges_[number];
            const std::size_t tail = edge.used ? edge.to : edge.from;
            if (edge.frozen || tail == queue[next] || tail == start ||
                way_back[tail] != unreached || !is_tight(edge))
                continue;
            way_back[tail] = number;
            queue.push_back(tail);
        }
    }
    for (const std::size_t number : choices) {
        Edge& choice = edges_[number];
        if (choice.frozen ||
            (!choice.used && (!is_tight(choice) || way_back[choice.to] == unreached)))
            continue;
        for (std::size_t at = choice.used ? start : choice.to; at != start;) {
            Edge& step = edges_[way_back[at]];
            at = step.used ? step.from : step.to;
            step.used = !step.used;
        }
        choice.used = choice.frozen = true;
        return choice;
    }
    throw std::logic_error("no flow leaves the vertex");
}

}  // namespace shmemtune
