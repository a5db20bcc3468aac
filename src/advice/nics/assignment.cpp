#include "advice/nics/assignment.h"

#include <optional>

#include "advice/nics/flow_network.h"

namespace shmemtune {
namespace {

using Assignment = std::vector<std::vector<std::size_t>>;

/// Each aim outweighs the largest sum that the limits of a Node allow for the next.
constexpr std::int64_t first_aim = std::int64_t{1} << 40;
constexpr std::int64_t second_aim = std::int64_t{1} << 20;

/// The nth unit on a port or a card costs n, so the cheapest flow spreads the load.
void add_load_edges(FlowNetwork& network, std::size_t from, std::size_t to, std::size_t units,
                    std::int64_t weight) {
    for (std::size_t n = 0; n < units; ++n)
        network.add_edge(from, to, weight * static_cast<std::int64_t>(n));
}

/// Flow runs source, PE, port, card, sink. None if the PEs cannot all stay within their reach.
std::optional<Assignment> solve_within(const AssignmentProblem& problem,
                                       const std::vector<Distance>& reach, bool shared) {
    const std::size_t pes = problem.distances.size();
    const std::size_t ports = problem.card_of_port.size();
    const std::size_t first_port = pes;
    const std::size_t first_card = first_port + ports;
    const std::size_t source = first_card + ports;
    const std::size_t sink = source + 1;

    FlowNetwork network(sink + 1);
    std::vector<std::vector<std::size_t>> choices(pes);
    std::vector<std::size_t> suitors(ports);
    for (std::size_t pe = 0; pe < pes; ++pe) {
        add_load_edges(network, source, pe, problem.ports_per_pe, 0);
        for (std::size_t port = 0; port < ports; ++port) {
            const Distance distance = problem.distances[pe][port];
            if (distance > reach[pe]) continue;
            const std::int64_t cost = (shared ? 0 : first_aim * static_cast<int>(distance)) +
                                      problem.slowness_of_port[port];
            choices[pe].push_back(network.add_edge(pe, first_port + port, cost));
            suitors[port] = shared ? suitors[port] + 1 : 1;
        }
    }
    std::vector<std::size_t> card_units(ports);
    for (std::size_t port = 0; port < ports; ++port) {
        const std::size_t card = problem.card_of_port[port];
        add_load_edges(network, first_port + port, first_card + card, suitors[port], first_aim);
        card_units[card] += suitors[port];
    }
    for (std::size_t card = 0; card < ports; ++card) {
        add_load_edges(network, first_card + card, sink, card_units[card], second_aim);
    }
    if (network.solve(source, sink) < pes * problem.ports_per_pe) return std::nullopt;

    Assignment assignment(pes);
    for (std::size_t pe = 0; pe < pes; ++pe) {
        while (assignment[pe].size() < problem.ports_per_pe) {
            assignment[pe].push_back(network.freeze_first_possible(choices[pe]).to - first_port);
        }
    }
    return assignment;
}

}  // namespace

Assignment solve_assignment(const AssignmentProblem& problem) {
    std::vector<Distance> reach;
    for (std::vector<Distance> row : problem.distances) {
        std::ranges::sort(row);
        reach.push_back(row.at(problem.ports_per_pe - 1));
    }
    if (problem.card_of_port.size() < problem.distances.size())
        return solve_within(problem, reach, true).value();

    for (auto worst = static_cast<int>(std::ranges::max(reach));
         worst < static_cast<int>(Distance::sys); ++worst) {
        std::ranges::fill(reach, static_cast<Distance>(worst));
        if (auto assignment = solve_within(problem, reach, false)) return *assignment;
    }
    std::ranges::fill(reach, Distance::sys);
    return solve_within(problem, reach, false).value();
}

}  // namespace shmemtune
