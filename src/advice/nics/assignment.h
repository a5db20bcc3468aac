#pragma once

#include <cstddef>
#include <vector>

#include "model/pci.h"

namespace shmemtune {

struct AssignmentProblem {
    std::vector<std::vector<Distance>> distances;  ///< By PE, then by port.
    std::vector<std::size_t> card_of_port;         ///< Ports on one card share its PCIe link.
    std::vector<int> slowness_of_port;             ///< 0 for the fastest rate, 1 for the next.
    std::size_t ports_per_pe = 1;
};

/// The exact optimum: each PE's ports, in ascending order.
///
/// With enough ports, no two PEs share one, and the order of aims is the worst distance, the sum
/// of distances, even use of cards, rate, then the lowest ports for the lowest PEs. With too few,
/// each PE takes one of its nearest, and even use of ports takes the place of the first two aims.
std::vector<std::vector<std::size_t>> solve_assignment(const AssignmentProblem& problem);

}  // namespace shmemtune
