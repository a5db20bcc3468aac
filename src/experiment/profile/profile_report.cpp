#include "experiment/profile/profile_report.h"

#include "advice/moves/timeline_clues.h"
#include "experiment/profile/profile_findings.h"
#include "measure/profile/ncu_values.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/text.h"

namespace shmemtune {
namespace {

/// With less than this part of the first kernel's share, a kernel is assessed only if it is named.
constexpr double least_part_of_first = 0.1;

/// A kernel that spins keeps no resource this busy.
constexpr double least_floor_of_work = 0.3;

std::optional<double> total_time(const KernelCounters& kernel) {
    const auto found = kernel.mean.find(duration_metric);
    if (found == kernel.mean.end()) return std::nullopt;
    return found->second * kernel.launches;
}

bool is_named(const KernelCounters& kernel, const std::vector<std::string>& names) {
    return includes(names, kernel.name) || includes(names, function_name(kernel.name));
}

/// The two tools print template arguments differently, so a function with one instance is matched
/// by its name alone.
const timeline::Item* timeline_item(const KernelCounters& kernel, const ProfileEvidence& evidence) {
    if (!evidence.timeline) return nullptr;
    const std::string function = function_name(kernel.name);
    std::vector<const timeline::Item*> instances;
    for (const timeline::Item& item : evidence.timeline->focused().items) {
        if (item.name == kernel.name) return &item;
        if (function_name(item.name) == function) instances.push_back(&item);
    }
    return instances.size() == 1 ? instances.front() : nullptr;
}

std::vector<RankedKernel> ranked_kernels(const ProfileEvidence& evidence) {
    std::map<std::tuple<std::string, std::array<int, 3>, std::array<int, 3>>, const KernelCounters*>
        timed;
    for (const CounterProfile* profile : {&evidence.times, &evidence.counters}) {
        for (const KernelCounters& kernel : profile->kernels)
            timed.try_emplace({kernel.signature, kernel.grid, kernel.block}, &kernel);
    }
    std::vector<RankedKernel> kernels;
    for (const KernelCounters& kernel : evidence.counters.kernels) {
        const KernelCounters& times = *timed.at({kernel.signature, kernel.grid, kernel.block});
        RankedKernel ranked{kernel, timeline::role_of(kernel.signature, evidence.waits),
                            is_library_start_up(kernel.name), times.launches, total_time(times)};
        const timeline::Item* item = timeline_item(kernel, evidence);
        if (item != nullptr && ranked.role == timeline::Role::work) ranked.role = item->role;
        ranked.is_in_timeline = item != nullptr;
        kernels.push_back(std::move(ranked));
    }
    return kernels;
}

void share_out(ProfileReport& report) {
    const ProfileEvidence& evidence = report.evidence;
    // By the timeline's item, whose time on the path its geometries share; by null without a path.
    const auto group_of = [&](const RankedKernel& kernel) {
        return report.knows_critical_path ? timeline_item(kernel.counters, evidence) : nullptr;
    };
    std::map<const timeline::Item*, double> totals;
    for (const RankedKernel& kernel : report.kernels) {
        if (kernel.works()) totals[group_of(kernel)] += kernel.total_ns.value_or(0);
    }
    for (RankedKernel& kernel : report.kernels) {
        const timeline::Item* item = group_of(kernel);
        if (!kernel.works() || !kernel.total_ns || totals[item] <= 0) continue;
        const double part = *kernel.total_ns / totals[item];
        if (!report.knows_critical_path) {
            kernel.share = part;
        } else if (const auto span = evidence.timeline->focused().course->window.length();
                   item != nullptr && span > 0) {
            kernel.share = part * static_cast<double>(item->on_path.value_or(0)) / span;
        }
    }
    std::ranges::stable_sort(report.kernels, std::greater(), [](const RankedKernel& kernel) {
        return std::tuple(kernel.works(), kernel.share, kernel.total_ns);
    });
}

moves::GpuLimits limits_of(const ProfileEvidence& evidence) {
    const CounterProfile& counters = evidence.counters;
    const moves::GpuLimits named = moves::gpu_limits(evidence.gpu_name);
    const std::string seen = moves::gpu_limits(counters.gpu_name).product;
    if (!named.product.empty() && !seen.empty() && named.product != seen) {
        throw UserError(formatted("the GPU is stated to be the {}, but the counters are of the {}",
                                  named.product, seen));
    }
    std::string name = evidence.gpu_name.empty() ? counters.gpu_name : evidence.gpu_name;
    for (const int stated : {evidence.architecture, named.architecture}) {
        if (stated != 0 && counters.architecture != 0 && stated != counters.architecture) {
            throw UserError(
                formatted("the GPU is stated to be sm_{}, but the counters are of sm_{}", stated,
                          counters.architecture));
        }
    }
    const int architecture = std::max(counters.architecture, evidence.architecture);
    if (name.empty() && evidence.timeline) name = evidence.timeline->focused().gpu_name;
    return moves::gpu_limits(name, architecture, counters.device);
}

void assess_kernels(ProfileReport& report) {
    const ProfileEvidence& evidence = report.evidence;
    std::optional<bool> uses_nvshmem = moves::shows_nvshmem(evidence.counters);
    if (evidence.uses_nvshmem) uses_nvshmem = true;
    if (evidence.timeline) {
        for (const timeline::Item& item : evidence.timeline->focused().items) {
            if (timeline::library_of(item.signature) == "NVSHMEM") uses_nvshmem = true;
        }
    }
    const bool runs_llm = moves::shows_llm(evidence.counters);
    int assessed = 0;
    double least_share = 0;
    for (RankedKernel& kernel : report.kernels) {
        const bool is_asked = is_named(kernel.counters, evidence.kernels);
        const bool matters =
            evidence.kernels.empty() ? kernel.share.value_or(1) >= least_share : is_asked;
        if (!kernel.works() || !matters || assessed == evidence.top) continue;
        auto assessment = moves::assess_kernel(kernel.counters, report.gpu, uses_nvshmem, runs_llm);
        kernel.may_wait =
            timeline::hints_at_wait(kernel.counters.signature) &&
            !timeline::is_named(kernel.counters.signature, evidence.waits) &&
            assessment.floor.ns < least_floor_of_work * assessment.measured_ns.value_or(0);
        if (kernel.may_wait && !is_asked) continue;
        kernel.assessment = std::move(assessment);
        // Beside a kernel on the critical path, one that is off it does not matter.
        if (assessed++ == 0)
            least_share = std::max(least_part_of_first * kernel.share.value_or(0), 1e-9);
    }
}

/// Whether what was asked about has no answer: nothing was timed, or the hottest was not counted.
bool lacks_answer(const ProfileReport& report) {
    const ProfileEvidence& evidence = report.evidence;
    if (evidence.run && !evidence.run->is_complete) return true;
    const auto first = std::ranges::find_if(
        report.kernels, [](const RankedKernel& kernel) { return kernel.assessment.has_value(); });
    if (first != report.kernels.end() && !first->counters.uncounted.empty()) return true;
    if (evidence.timeline)
        return report.kernels.empty() && evidence.timeline->focused().lacks_graphs();
    const bool is_cut = std::ranges::count(report.findings, "profile-incomplete", &Finding::id) > 0;
    return std::ranges::none_of(report.kernels, [&](const RankedKernel& kernel) {
        return kernel.total_ns && (kernel.works() || !is_cut);
    });
}

void check_names(const ProfileEvidence& evidence) {
    const auto& kernels = evidence.counters.kernels;
    if (!evidence.kernels.empty() && kernels.empty() && !evidence.run)
        throw UserError("--kernel picks among the counters of Nsight Compute, and none were given");
    for (const std::string& name : evidence.kernels) {
        const auto matches = [&](const KernelCounters& kernel) { return is_named(kernel, {name}); };
        if (evidence.run || std::ranges::any_of(kernels, matches)) continue;
        std::vector<std::string> names;
        for (const KernelCounters* kernel : by_total_time(evidence.counters)) {
            add_once(names, kernel->name);
        }
        throw UserError(formatted("no kernel with counters is named {}{}{}", name,
                                  names.empty() ? "" : "; there are ", list_of(names)));
    }
}

}  // namespace

bool is_library_start_up(std::string_view kernel) {
    return is_one_of(function_name(kernel),
                     {"nvshmemi_init_array_kernel", "nvshmemi_team_index_kernel",
                      "nvshmemi_team_mapping_kernel"});
}

std::vector<const KernelCounters*> by_total_time(const CounterProfile& profile) {
    std::vector<const KernelCounters*> kernels;
    for (const KernelCounters& kernel : profile.kernels) kernels.push_back(&kernel);
    std::ranges::stable_sort(kernels, std::greater(),
                             [](const KernelCounters* kernel) { return total_time(*kernel); });
    return kernels;
}

ProfileReport assess_profile(ProfileEvidence given) {
    check_names(given);
    ProfileReport report{.evidence = std::move(given)};
    const ProfileEvidence& evidence = report.evidence;
    report.gpu = limits_of(evidence);
    report.knows_critical_path = evidence.timeline && evidence.timeline->focused().knows_path();
    report.kernels = ranked_kernels(evidence);
    share_out(report);
    assess_kernels(report);
    report.findings = counter_findings(report);
    if (evidence.timeline) {
        report.program_moves = moves::admit_timeline(*evidence.timeline);
        report.findings = merged(report.findings, evidence.timeline->findings);
    }
    report.is_withheld = lacks_answer(report);
    return report;
}

}  // namespace shmemtune
