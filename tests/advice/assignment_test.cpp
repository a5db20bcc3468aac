#include "advice/nics/assignment.h"

#include <tuple>

#include "helpers/property.h"

namespace shmemtune::test {
namespace {

using Solution = std::vector<std::vector<std::size_t>>;

AssignmentProblem random_problem(int pes, int ports, std::size_t each) {
    AssignmentProblem problem{.distances = std::vector<std::vector<Distance>>(pes),
                              .ports_per_pe = each};
    const int nearest = pick(0, 3);
    for (auto& row : problem.distances) {
        for (int port = 0; port < ports; ++port)
            row.push_back(static_cast<Distance>(pick(nearest, 4)));
    }
    for (int port = 0; port < ports; ++port) {
        problem.card_of_port.push_back(pick(0, port));
        problem.slowness_of_port.push_back(pick(0, 3) / 3);
    }
    return problem;
}

/// The solver's aims, in order. With too few ports, sharing is judged after distance.
auto merit(const AssignmentProblem& problem, const Solution& solution) {
    int worst = 0;
    int total = 0;
    int port_sharing = 0;
    int card_sharing = 0;
    int slowness = 0;
    std::vector<int> port_load(problem.card_of_port.size());
    std::vector<int> card_load(problem.card_of_port.size());
    for (std::size_t pe = 0; pe < solution.size(); ++pe) {
        for (const std::size_t port : solution[pe]) {
            worst = std::max(worst, static_cast<int>(problem.distances[pe][port]));
            total += static_cast<int>(problem.distances[pe][port]);
            port_sharing += port_load[port]++;
            card_sharing += card_load[problem.card_of_port[port]]++;
            slowness += problem.slowness_of_port[port];
        }
    }
    const bool enough = port_load.size() >= solution.size();
    return std::tuple(enough ? port_sharing : 0, worst, total, port_sharing, card_sharing, slowness,
                      solution);
}

/// Counts through every way to fill each PE's places.
Solution brute_force(const AssignmentProblem& problem) {
    const std::size_t ports = problem.card_of_port.size();
    Solution trial(problem.distances.size(), std::vector<std::size_t>(problem.ports_per_pe));
    auto best = merit(problem, trial);
    for (;;) {
        bool carry = true;
        for (auto& own : trial) {
            for (std::size_t& port : own) {
                if (carry) carry = (port = (port + 1) % ports) == 0;
            }
        }
        if (carry) return std::get<Solution>(best);
        if (std::ranges::all_of(trial, std::ranges::is_sorted))
            best = std::min(best, merit(problem, trial));
    }
}

TEST(Assignment, OnePortEachEqualsBruteForce) {
    expect_property(300, [] {
        const int pes = pick(1, 4);
        const auto problem = random_problem(pes, pick(pes, 6), 1);
        RC_ASSERT(solve_assignment(problem) == brute_force(problem));
    });
}

TEST(Assignment, SharedPortsEqualBruteForce) {
    expect_property(300, [] {
        const int ports = pick(1, 3);
        const auto problem = random_problem(pick(ports + 1, 6), ports, 1);
        RC_ASSERT(solve_assignment(problem) == brute_force(problem));
    });
}

TEST(Assignment, SeveralPortsEachEqualBruteForce) {
    expect_property(100, [] {
        const int pes = pick(1, 2);
        const auto problem = random_problem(pes, pick(2 * pes, 6), 2);
        RC_ASSERT(solve_assignment(problem) == brute_force(problem));
    });
}

TEST(Assignment, TheWorstDistanceOutranksTheTotal) {
    using enum Distance;
    const AssignmentProblem problem{{{pix, node}, {node, sys}}, {0, 1}, {0, 0}};
    EXPECT_EQ(solve_assignment(problem), (Solution{{1}, {0}}));
}

}  // namespace
}  // namespace shmemtune::test
