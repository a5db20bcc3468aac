#pragma once

#include <deque>

#include "advice/lint/inspection.h"

namespace shmemtune {

/// One host function under the lint, beside the kernels of its file.
struct HostFunction {
    std::span<const HostStep> steps;
    std::deque<Inspection>& kernels;
    std::vector<LintFinding>& findings;

    /// Null unless the step launches a kernel of which nothing is hidden.
    [[nodiscard]] Inspection* kernel_of(const HostStep& step) const;

    /// Whether the step may do what neither it nor its kernel shows.
    [[nodiscard]] bool hides(const HostStep& step) const;

    void report(const HostStep& step, Remark remark, const HostStep& related) const;
};

bool calls(const HostStep& step, Operations operations);

/// What the launch passes for the kernel's variable, if that is a parameter of its own.
Origin passed_for(const Kernel& kernel, std::optional<std::size_t> variable,
                  const HostStep& launch);

void check_streams(const HostFunction& function);
void check_neighbour_barriers(const HostFunction& function);
/// `launch` may be null.
void check_neighbour_barriers(Inspection& kernel, const HostStep* launch);

}  // namespace shmemtune
