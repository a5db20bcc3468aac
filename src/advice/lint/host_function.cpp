#include "advice/lint/host_function.h"

namespace shmemtune {

Inspection* HostFunction::kernel_of(const HostStep& step) const {
    if (step.kind != HostStep::Kind::launch) return nullptr;
    const auto is_here = [&](const LaunchSite* site) {
        return site->place.line == step.place.line && site->place.column == step.place.column &&
               site->place.file == step.place.file;
    };
    Inspection* found = nullptr;
    for (Inspection& kernel : kernels) {
        if (kernel.profile.kernel->full_name != step.name ||
            std::ranges::none_of(kernel.profile.launches, is_here))
            continue;
        // A macro or a template can launch it in several ways from one place.
        if (found != nullptr || !kernel.sees_all()) return nullptr;
        found = &kernel;
    }
    return found;
}

bool HostFunction::hides(const HostStep& step) const {
    return step.kind == HostStep::Kind::unknown ||
           (step.kind == HostStep::Kind::launch && kernel_of(step) == nullptr);
}

void HostFunction::report(const HostStep& step, Remark remark, const HostStep& related) const {
    LintFinding& found =
        findings.emplace_back(finding_at(step.place, step.text, std::move(remark)));
    found.finding.evidence.push_back(cite({related.place.file, related.place.line, related.text}));
    if (const Inspection* kernel = kernel_of(step)) found.kernel = kernel->profile.kernel->name;
}

bool calls(const HostStep& step, Operations operations) {
    return step.api && includes(operations, step.api->operation);
}

Origin passed_for(const Kernel& kernel, std::optional<std::size_t> variable,
                  const HostStep& launch) {
    for (std::size_t i = 0; i < std::min(kernel.parameters.size(), launch.arguments.size()); ++i) {
        if (kernel.parameters[i].size() == 1 && kernel.parameters[i][0] == variable)
            return launch.arguments[i];
    }
    return {};
}

}  // namespace shmemtune
