#include "advice/tma/review.h"

#include "advice/lint/tma_facts.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tma {
namespace {

using enum Severity;

/// On one H100, staging lost at 4 KiB and won at 64 KiB.
constexpr std::int64_t small_message_bytes = 16384;
constexpr std::int64_t bulk_bytes = bytes_of(Donation::all);
constexpr std::int64_t default_limit_bytes = 49152;

class Reviewer {
public:
    Reviewer(const Subject& subject, const TmaKernel& kernel, Findings& findings)
        : subject_(subject), kernel_(kernel), findings_(findings) {}

    void add(std::string id, Severity severity, std::string message, std::string fix,
             const SourcePlace& place) {
        Finding finding{std::move(id), severity, std::move(message), std::move(fix)};
        if (place.line > 0) {
            const auto lines = split(subject_.file.text, '\n');
            const bool is_here =
                place.file == subject_.file.source.path && place.line <= lines.size();
            finding.evidence = {cite(
                {place.file, place.line, is_here ? std::string(trim(lines[place.line - 1])) : ""})};
        }
        const auto is_twin = [&](const Finding& other) {
            return other.message == finding.message &&
                   (place.line == 0 || other.evidence[0]->line == place.line);
        };
        if (std::ranges::none_of(findings_, is_twin)) findings_.push_back(std::move(finding));
    }

    void check_protocol(std::span<const KernelProfile> profiles) {
        bool has_findings = false;
        for (LintFinding& found : lint(subject_.file.source, profiles, subject_.target)) {
            if (!found.finding.id.starts_with("tma-")) continue;
            has_findings |= found.finding.severity != note;
            findings_.push_back(std::move(found.finding));
        }
        if (kernel_.state == TmaState::repairable && !has_findings && !kernel_.is_direct) {
            add("tma-not-shown-safe", warning,
                "The kernel cannot be shown to keep to the protocol as it stands.",
                "--patch adds what is missing.", {kernel_.place.file, kernel_.changes[0].line});
        }
        for (const KernelProfile& profile : profiles) check_launch(profile);
    }

    void check_sizes() {
        for (const CallRoute& call : kernel_.calls) {
            if (call.path != Path::staged ||
                call.bytes.value_or(small_message_bytes) >= small_message_bytes)
                continue;
            add("tma-small-message", warning,
                formatted("{} moves {} bytes at a time. Staging has a fixed cost, and is likely to "
                          "be slower at that size.",
                          call.api.name, *call.bytes),
                "Measure with --verify before you keep it.", call.place);
        }
    }

    void check_donation() {
        const auto is_bulk = [](const CallRoute& call) {
            return call.path == Path::staged && call.bytes > bulk_bytes;
        };
        const auto is_sparse = [&](const Occupancy& launch) {
            return has_sm_for_each_cta(subject_, launch);
        };
        if (kernel_.state != TmaState::patchable || kernel_.donation != Donation::recommended ||
            !can_donate_all(subject_) || std::ranges::none_of(kernel_.calls, is_bulk) ||
            !std::ranges::all_of(kernel_.occupancy, is_sparse))
            return;
        add("tma-larger-donation", note,
            "Each CTA can have an SM to itself, and larger tiles may stage these transfers faster.",
            "Try --donation all, unless other kernels need shared memory on the same SMs.",
            kernel_.place);
    }

    void check_release() {
        const bool stages = std::ranges::count(kernel_.calls, Path::staged, &CallRoute::path) > 0;
        if (stages && release_is(subject_.target, 8) == true &&
            subject_.target.nvshmem->patch.value_or(0) == 0) {
            add("tma-slow-release", note,
                "Staging is up to 44% slower in NVSHMEM 3.8.0 than in 3.7.2 or 3.9.1.",
                "Judge TMA on 3.9.1.", {});
        }
    }

    void check_direct(bool is_wanted) {
        for (const DirectCandidate& candidate : kernel_.direct_candidates) {
            const std::string fact =
                formatted("This put sends `{}`, which is only a copy of the shared `{}`.",
                          candidate.buffer, candidate.tile);
            if (is_wanted) {
                add("tma-direct-question", warning,
                    formatted("{} It stays staged until you say whether anything else sees `{}`: "
                              "the host, another kernel or a peer.",
                              fact, candidate.buffer),
                    formatted("If nothing does, add --private-buffer {0}, and the copy goes. If "
                              "something does, add --keep-buffer {0}.",
                              candidate.buffer),
                    candidate.place);
            } else {
                add("tma-direct-candidate", note, fact + " It was left alone.",
                    "--direct would put from the tile.", candidate.place);
            }
        }
        if (is_wanted && !kernel_.is_direct && kernel_.direct_candidates.empty()) {
            add("tma-no-direct-candidate", warning,
                "No put is proven to send an exact copy of a shared tile, so all stay staged.",
                "--direct needs a loop such as `for (i = tid; i < n; i += blockDim.x) out[i] = "
                "tile[i];`, and then a block put of those n elements.",
                kernel_.place);
        }
        if (kernel_.is_direct && subject_.target.peers_are_mapped != true) {
            add("tma-direct-needs-mapped-peers", warning,
                "A put from shared memory has no fallback for a peer behind a NIC.",
                "Use it only if every peer is mapped; --peers mapped states that.", kernel_.place);
        }
    }

private:
    void check_launch(const KernelProfile& profile) {
        const auto give = std::ranges::find_if(
            profile.events, [](const Event& one) { return calls(one, {ApiOperation::give_smem}); });
        if (give == profile.events.end() || profile.launch == nullptr || give->operands.size() < 2)
            return;
        const auto base = give->operands[0].base;
        const auto bytes = Outline(*profile.kernel)
                               .first_value(give->statement->operands[1], *give->statement, 0)
                               .number();
        if (!base || !profile.kernel->variables[*base].is_dynamic_shared ||
            bytes <= most_reserved_bytes)
            return;
        const auto given = profile.launch->shared_bytes.number;
        const bool sets_limit =
            contains(subject_.file.text, "cudaFuncAttributeMaxDynamicSharedMemorySize");
        if (given && *given < *bytes && !give->reach.is_conditional) {
            add("tma-launch-too-small", error,
                formatted("The launch has {} bytes of dynamic shared memory, and the kernel gives "
                          "NVSHMEM {}.",
                          *given, *bytes),
                "Add what nvshmemx_ask_smem returns to the launch's shared bytes.",
                profile.launch->place);
        } else if (*bytes > default_limit_bytes && !sets_limit) {
            add("tma-limit-not-raised", warning,
                "A launch with over 48 KiB of dynamic shared memory fails, and this file does not "
                "raise the kernel's limit.",
                "Set cudaFuncAttributeMaxDynamicSharedMemorySize before it.",
                profile.launch->place);
        }
    }

    const Subject& subject_;
    const TmaKernel& kernel_;
    Findings& findings_;
};

}  // namespace

void review(const Subject& subject, std::span<const KernelProfile> profiles,
            const TmaKernel& kernel, bool wants_direct, Findings& findings) {
    Reviewer reviewer(subject, kernel, findings);
    for (const Obstacle& blocker : kernel.blockers)
        reviewer.add(blocker.id, warning, blocker.message, blocker.fix, blocker.place);
    if (kernel.was_registered) reviewer.check_protocol(profiles);
    if (!kernel.blockers.empty()) return;
    reviewer.check_sizes();
    reviewer.check_donation();
    reviewer.check_release();
    reviewer.check_direct(wants_direct);
}

}  // namespace shmemtune::tma
