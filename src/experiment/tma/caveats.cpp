#include "experiment/tma/caveats.h"

#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

void add_call_caveats(Findings& findings, const CallProof& call) {
    const VerifyTransfer& transfer = call.transfer;
    const Citations place{cite({transfer.place.file, transfer.place.line, transfer.api.name})};
    for (const FailedGate& gate : call.failed) {
        findings.push_back(
            {"verify-call-missed", Severity::warning,
             formatted("`{}` {} TMA, at the {} gate: {}.", transfer.api.name,
                       call.route ? "sometimes missed" : "missed", name_of(gate.gate), gate.seen),
             gate.fix, place});
    }
    if (transfer.is_direct && call.route == SeenRoute::staged) {
        findings.push_back({"verify-not-direct", Severity::warning,
                            formatted("`{}` was staged, and not direct.", transfer.api.name),
                            "Its source is not always in shared memory.", place});
    }
}

void add_check_caveats(Findings& findings, const Verification& seen) {
    if (!seen.settings.paired.check) {
        findings.push_back({"verify-exit-status-only", Severity::warning,
                            "The results were judged by the exit status of --run alone.",
                            "Add --check, unless the program fails on wrong data."});
    }
    if (seen.disabled_results.status == CheckStatus::not_run) {
        findings.push_back({"verify-no-ablation", Severity::warning,
                            formatted("Nothing was checked or timed under DISABLE: {}.",
                                      seen.disabled_results.detail),
                            "The fallback is untested."});
    }
    for (const auto& [tool, check] : seen.sanitizers) {
        if (check.status != CheckStatus::not_run || check.log.empty()) continue;
        findings.push_back({"verify-sanitizer-not-run",
                            Severity::warning,
                            formatted("Compute Sanitizer's {} counts as not run: {}.",
                                      name_of(tool), check.detail),
                            "It has shown nothing about the patch.",
                            {cite({.file = check.log})}});
    }
}

void add_placement_caveats(Findings& findings, const TmaProof& proof) {
    const PeSpread spread = proof.placement.spread;
    if (!proof.only_to_itself && !proof.placement.shares_gpu && spread != PeSpread::one_pe) return;
    findings.push_back(
        {"verify-inside-one-gpu",
         Severity::note,
         proof.only_to_itself
             ? "Each PE used TMA only towards itself, so these are copies inside one GPU."
             : sentence(describe_placement(proof.placement) + ", so these are " +
                        (spread == PeSpread::same_gpu ? "" : "in part ") + "copies inside one GPU"),
         "They say nothing of NVLink; verify again as the job will run.",
         {cite({.file = proof.log})}});
}

}  // namespace

Findings caveats_of(const Verification& verification) {
    Findings findings;
    if (verification.proof.status == ProofStatus::ran) {
        for (const CallProof& call : verification.proof.calls) add_call_caveats(findings, call);
    }
    if (verification.enabled_results.status == CheckStatus::passed)
        add_check_caveats(findings, verification);
    if (verification.timing) add_placement_caveats(findings, verification.proof);
    return findings;
}

}  // namespace shmemtune
