#include "views/tma_fields.h"

#include "support/format.h"
#include "support/phrases.h"
#include "views/verify_view.h"

namespace shmemtune {
namespace {

using Action = TmaReport::Action;

bool has_patch(const TmaKernel& kernel) {
    return kernel.state == TmaState::patchable || kernel.state == TmaState::repairable;
}

bool is_decided(const TmaReport& report, ChangeDecision decision) {
    return report.verification && report.verification->decision == decision;
}

std::string changed_scope(const TmaReport& report, const TmaKernel& kernel) {
    if (!has_patch(kernel) || (report.action != Action::assessed && report.diff.empty()))
        return "Nothing was changed.";
    std::vector<std::string> parts;
    for (const tma::Change& change : kernel.changes)
        parts.push_back(formatted("line {}, {}", change.line, change.what));
    return formatted(
        "{} `{}`{} in {}: {}. Nothing else {}.",
        report.action == Action::assessed ? "Nothing yet. The patch would change" : "The kernel",
        kernel.name, kernel.instances > 1 ? formatted(" (all {} instances)", kernel.instances) : "",
        report.advice.path, join(parts, "; "),
        report.action == Action::assessed ? "would change" : "changed");
}

std::string selected_path(const TmaKernel& kernel) {
    if (!kernel.blockers.empty()) return "None.";
    const auto takes = [&](tma::Path path) {
        return std::ranges::count(kernel.calls, path, &tma::CallRoute::path) > 0;
    };
    const bool is_new_direct = std::ranges::any_of(
        kernel.changes, [](const tma::Change& one) { return one.what.starts_with("put from"); });
    std::vector<std::string> paths;
    if (takes(tma::Path::staged) || takes(tma::Path::shared_get))
        paths.emplace_back("NVSHMEM-managed GMEM staging");
    if (takes(tma::Path::direct))
        paths.emplace_back(is_new_direct ? "explicitly opted-in direct-SMEM put"
                                         : "direct-SMEM put, as the kernel has it");
    if (takes(tma::Path::demanded))
        paths.emplace_back("the explicit TMA route, as the kernel has it");
    return join(paths, "; ");
}

std::string policy(const TmaAdvice& advice) {
    return "Set NVSHMEM_TMA_POLICY=ENABLE before nvshmem_init*; that is, in the environment of "
           "every rank" +
           (advice.init_line ? formatted(", or before line {}.", *advice.init_line) : ".");
}

std::string eligibility(const Target& target) {
    return formatted("NVSHMEM {}; architecture {}; peers {}.",
                     target.nvshmem ? target.nvshmem->text() : "unverified",
                     target.architecture ? formatted("sm_{}", *target.architecture) : "unverified",
                     !target.peers_are_mapped   ? "unverified"
                     : *target.peers_are_mapped ? "mapped"
                                                : "network-only");
}

std::string constraints(const TmaKernel& kernel) {
    std::string text =
        "Both addresses and the size are multiples of 16. A CTA has one staged caller at a time, "
        "and 64 threads or more for a block call. A non-blocking put is completed by the thread "
        "that issued it.";
    if (kernel.was_registered || !kernel.blockers.empty()) return text;
    if (kernel.donation == Donation::all)
        return text + " Each CTA lends all the shared memory that it can have.";
    text += formatted(" Each CTA lends `{}`, up to {} bytes.", tma::ask_for(kernel.donation),
                      bytes_of(kernel.donation));
    return text;
}

std::string fallback(const TmaKernel& kernel) {
    const bool demands =
        std::ranges::count(kernel.calls, tma::Path::demanded, &tma::CallRoute::path) > 0;
    return formatted(
        "A call that fails a gate takes the regular path without a word, so registering does not "
        "prove the route.{}{}",
        kernel.is_direct ? " A put from shared memory has no path to a network peer." : "",
        demands ? " An explicit route moves nothing instead, and returns an error." : "");
}

std::string unverified(const TmaKernel& kernel) {
    std::vector<std::string> doubts = kernel.unverified;
    if (kernel.blockers.empty()) doubts.insert(doubts.begin(), "that TMA runs, and is faster");
    return doubts.empty() ? "Nothing." : sentence(join(doubts, "; "));
}

std::string validation(const TmaReport& report, const TmaKernel& kernel) {
    if (report.verification) return checks_that_ran(*report.verification);
    if (!kernel.blockers.empty()) return "The source was read. Nothing was built or run.";
    return formatted(
        "{} Nothing was built or run. Left to do, with aligned and unaligned sizes and several "
        "CTAs: `{} --verify --build CMD --run CMD{}`",
        has_patch(kernel) ? "The patched text was parsed again, and checked against the protocol."
                          : "The kernel was checked against the protocol.",
        report.command, report.flags);
}

}  // namespace

std::string_view outcome_of(const TmaReport& report, const TmaKernel& kernel) {
    if (is_decided(report, ChangeDecision::keep))
        return "TMA is useful and the application is prepared";
    return kernel.blockers.empty() && !is_decided(report, ChangeDecision::revert)
               ? "The application is prepared, but TMA benefit is unverified"
               : "TMA is not useful or not supported for this target";
}

std::vector<TmaField> tma_fields(const TmaReport& report, const TmaKernel& kernel) {
    const bool is_pending = has_patch(kernel) && report.action != Action::applied &&
                            !is_decided(report, ChangeDecision::revert);
    const bool has_run = report.verification && report.verification->proof.nvshmem;
    return {{"Outcome", std::string(outcome_of(report, kernel)) +
                            (is_pending ? " (once the patch is applied)" : "")},
            {"Changed scope", changed_scope(report, kernel)},
            {"Selected path", selected_path(kernel)},
            {"Policy precondition", policy(report.advice)},
            {"Eligibility", has_run ? seen_eligibility(report.verification->proof)
                                    : eligibility(report.advice.target)},
            {"Operation constraints", constraints(kernel)},
            {"Fallback", fallback(kernel)},
            {"Unverified", has_run ? left_unverified(*report.verification, kernel.unverified)
                                   : unverified(kernel)},
            {"Validation", validation(report, kernel)}};
}

}  // namespace shmemtune
