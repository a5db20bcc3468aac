#include "advice/lint/lint.h"

#include <tuple>

#include "advice/lint/host_function.h"
#include "support/format.h"

namespace shmemtune {
namespace {

constexpr LintRule rules[] = {
    {"tma-partial-registration", "Only part of the CTA gives or releases shared memory"},
    {"tma-missing-release", "The kernel ends without releasing its shared memory"},
    {"tma-data-in-donation", "Application data lies in the shared memory given to NVSHMEM"},
    {"tma-concurrent-staging", "Several threads or warps of a registered CTA stage at once"},
    {"tma-quiet-misses-issuer", "A quiet leaves out the thread that issued the TMA copy"},
    {"tma-quiet-after-release", "The quiet for a TMA copy comes after the release"},
    {"tma-missing-drain", "Shared memory is released while a TMA copy is pending"},
    {"tma-unsafe-collective", "A collective that is unsafe under TMA runs while registered"},
    {"tma-missing-proxy-fence", "A put reads shared memory with no proxy fence after the writes"},
    {"tma-quiet-in-loop", "Every thread of a registered CTA calls quiet or fence in a loop"},
    {"tma-small-tiles", "A loop puts tiles so small that NVSHMEM's cost for each call weighs"},
    {"tma-unused-donation", "Shared memory is given to NVSHMEM, and no call can use it"},
    {"divergent-group-call", "Only part of the group gets to a warp or block call"},
    {"divergent-group-argument", "An argument of a warp or block call differs inside the group"},
    {"byte-count", "A count of bytes is given to a call that counts elements"},
    {"blocking-in-plain-launch", "A kernel that waits for peers is not launched collectively"},
    {"nbi-source-rewritten", "The source of a non-blocking put is overwritten too early"},
    {"nbi-result-read-early", "The result of a non-blocking get is read too early"},
    {"flag-without-fence", "Nothing orders a flag after the data that it announces"},
    {"sync-as-completion", "A sync is relied on to deliver data"},
    {"counter-as-chunk-flag", "One counter is read as the arrival of a particular chunk"},
    {"region-left-open", "The kernel ends with a region open"},
    {"ignored-route-status", "The status of a call with no fallback is ignored"},
    {"wrong-route-quiet", "A call on an explicit route is completed by another route's quiet"},
    {"unchecked-peer-pointer", "The result of nvshmem_ptr is used without a test"},
    {"strided-over-network", "A strided call may go to a peer behind a NIC"},
    {"shared-source-over-network", "A put from shared memory may go to a peer behind a NIC"},
    {"float-atomic-gpu-initiated", "A floating-point atomic runs under IBGDA or GPUNetIO"},
    {"wait-on-unrelated-stream", "A wait and the call that ends it are on unrelated streams"},
    {"unsynchronised-heap-write", "Nothing waits for a cudaMemset or cudaMemcpy on the heap"},
    {"single-thread-copy", "One thread copies a large buffer"},
    {"single-cta-copy", "One CTA copies a very large buffer"},
    {"tiny-block-put", "A block put sends a few bytes"},
    {"misaligned-copy", "An address of a bulk copy is not a multiple of 16"},
    {"scalar-loop", "A loop of p or g walks over contiguous data"},
    {"quiet-per-transfer", "A loop completes each transfer before the next"},
    {"blocking-in-loop", "A loop of blocking calls cannot overlap them"},
    {"unbatched-small-calls", "A loop of small network calls is not in a batch region"},
    {"small-messages-over-proxy", "Many callers send small messages through the CPU proxy"},
    {"quiet-by-every-thread", "Every thread of a synchronised CTA calls quiet or fence"},
    {"quiet-before-barrier", "A quiet comes directly before a barrier"},
    {"quiet-for-order", "A quiet only orders two puts to one PE"},
    {"put-then-signal", "A put, a fence and a signal could be one call"},
    {"unused-fetch", "The value of a fetching atomic is not used"},
    {"barrier-for-neighbours", "All PEs meet in each round of an exchange between neighbours"},
    {"allocation-in-loop", "Symmetric memory is allocated and freed in a loop"},
    {"host-quiet-in-loop", "The CPU calls quiet or fence between the launches of a loop"},
};

/// Outside kernels there is only the text: a plain product with a sizeof in it.
std::optional<Remark> remark_on_count(const OutsideCall& call) {
    const ApiFunction& api = call.api;
    if (api.element_bytes < 2 || !api.count || *api.count >= call.arguments.size())
        return std::nullopt;
    const std::string& count = call.arguments[*api.count].text;
    // A division may turn the bytes back into elements, and so may a call or a macro.
    const std::size_t at = count.find("sizeof");
    if (at == std::string::npos || count.find_first_of("/>,?") != std::string::npos)
        return std::nullopt;
    for (std::size_t i = 1; i < at; ++i) {
        if (count[i] == '(' && (is_letter(count[i - 1]) || is_digit(count[i - 1])))
            return std::nullopt;
    }
    return byte_count_remark(api, count);
}

bool launches_in_loop(const SourceFile& file, const std::string& function) {
    return std::ranges::any_of(file.kernels, [&](const Kernel& kernel) {
        return std::ranges::any_of(kernel.launches, [&](const LaunchSite& site) {
            return site.function == function && site.loop_depth > 0;
        });
    });
}

std::optional<Remark> remark_on_host_loop(const SourceFile& file, const OutsideCall& call) {
    const auto in_same_loops = [&](const auto& test) {
        return std::ranges::any_of(file.host_calls, [&](const OutsideCall& other) {
            return other.function == call.function && other.loop_depth == call.loop_depth &&
                   test(other.api);
        });
    };
    const ApiFunction& api = call.api;
    if (call.loop_depth == 0 || !launches_in_loop(file, call.function)) return std::nullopt;
    if (api.operation == ApiOperation::allocate && api.variant != "free" &&
        in_same_loops([](const ApiFunction& other) { return other.variant == "free"; })) {
        return Remark{"allocation-in-loop", Severity::note,
                      formatted("{} and nvshmem_free run in a loop. Each is a collective with a "
                                "barrier.",
                                api.name),
                      "Allocate the largest size once, before the loop."};
    }
    // A quiet on the stream would not complete what the CPU itself has issued.
    const auto is_sent_by_cpu = [](const ApiFunction& other) {
        return other.peer && other.scope != Scope::stream;
    };
    if ((api.operation == ApiOperation::quiet || api.operation == ApiOperation::fence) &&
        api.scope != Scope::stream && !in_same_loops(is_sent_by_cpu)) {
        return Remark{"host-quiet-in-loop", Severity::note,
                      formatted("{} blocks the CPU in every round, and does not cover what the "
                                "kernels issue.",
                                api.name),
                      "Use nvshmemx_quiet_on_stream, on the kernels' stream."};
    }
    return std::nullopt;
}

void check_outside_calls(const SourceFile& file, std::vector<LintFinding>& findings) {
    for (const auto* calls : {&file.host_calls, &file.unreached_calls}) {
        for (const OutsideCall& call : *calls) {
            auto remark = remark_on_count(call);
            if (!remark) remark = remark_on_host_loop(file, call);
            if (remark) findings.push_back(finding_at(call.place, call.text, *remark));
        }
    }
}

}  // namespace

bool is_silenced(const SourceFile& file, const SourcePlace& place, std::string_view id) {
    return std::ranges::any_of(file.suppressions, [&](const Suppression& suppression) {
        return suppression.line == place.line && suppression.file == place.file &&
               (suppression.ids.empty() || includes(suppression.ids, id));
    });
}

std::span<const LintRule> lint_rules() {
    return rules;
}

std::vector<LintFinding> lint(const SourceFile& file, std::span<const KernelProfile> profiles,
                              const Target& target) {
    std::vector<LintFinding> findings;
    std::map<const Kernel*, Outline> outlines;
    std::deque<Inspection> kernels;
    for (const KernelProfile& profile : profiles) {
        const Outline& outline =
            outlines.try_emplace(profile.kernel, *profile.kernel).first->second;
        Inspection& kernel = kernels.emplace_back(profile, outline, target, findings);
        check_tma(kernel);
        check_calls(kernel);
        check_ordering(kernel);
        check_performance(kernel);
        check_neighbour_barriers(kernel, nullptr);
    }
    for (const std::vector<HostStep>& steps : file.host_steps) {
        const HostFunction function{steps, kernels, findings};
        check_streams(function);
        check_neighbour_barriers(function);
    }
    check_outside_calls(file, findings);
    std::erase_if(findings, [&](const LintFinding& found) {
        return is_silenced(file, found.place, found.finding.id);
    });

    // Of the instances and launches that share a line, the gravest finding stays.
    const auto identity = [](const LintFinding& found) {
        return std::tie(found.place.file, found.place.line, found.place.column, found.finding.id);
    };
    std::ranges::stable_sort(findings, {}, [&](const LintFinding& found) {
        return std::pair(identity(found), found.finding.severity);
    });
    findings.erase(std::ranges::unique(findings, {}, identity).begin(), findings.end());
    return findings;
}

}  // namespace shmemtune
