#pragma once

#include "advice/kernel/launch.h"
#include "advice/kernel/path.h"

namespace shmemtune::symbolic {

/// A point of the control flow: an event, or a junction where paths meet.
struct Node {
    bool is_event = false;
    const Statement* statement = nullptr;
    Path path;
    std::vector<Value> operands;
    std::vector<LoopFacts> loops;
    std::vector<const Statement*> through;
    std::vector<std::size_t> next;
};

/// Runs the kernel for all threads at once. The first node is its entry.
std::vector<Node> interpret(const Kernel& kernel, Launch& launch, Algebra& algebra);

}  // namespace shmemtune::symbolic
