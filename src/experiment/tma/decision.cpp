#include "experiment/tma/decision.h"

#include <set>

#include "experiment/paired/blind_spots.h"
#include "experiment/paired/speedup_text.h"
#include "experiment/tma/caveats.h"
#include "stats/quantile.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

using enum ChangeDecision;

Objection object_to_build(const Verification& seen) {
    if (!seen.build.failed()) return std::nullopt;
    if (!seen.proof.failed.empty()) {
        const FailedGate& gate = seen.proof.failed.front();
        return Ruling{revert, "verify-gate-release", "the patch does not build: " + gate.seen,
                      gate.fix, seen.build.log};
    }
    return Ruling{revise, "verify-build-failed", "the patch does not build: " + seen.build.detail,
                  "The baseline does; read the log.", seen.build.log};
}

Objection object_to_results(const Verification& seen) {
    if (seen.baseline_results.failed()) {
        return Ruling{gather_evidence, "verify-baseline-failed",
                      "the baseline itself " + seen.baseline_results.detail,
                      "Make --run and --check pass without the patch.", seen.baseline_results.log};
    }
    const RunCheck& on = seen.enabled_results;
    const RunCheck& off = seen.disabled_results;
    if (on.failed() && seen.baseline_results.status != CheckStatus::passed &&
        off.status != CheckStatus::passed && seen.proof.status != ProofStatus::did_not_run) {
        return Ruling{gather_evidence, "verify-nothing-passed",
                      formatted("the program {}, and no run without TMA passed either", on.detail),
                      "Make --run work, or add --baseline with the unpatched file.", on.log};
    }
    if (on.failed() || off.failed()) {
        const RunCheck& check = on.failed() ? on : off;
        return Ruling{revert, "verify-wrong-results",
                      formatted("under {} the patched program {}",
                                on.failed() ? "ENABLE" : "DISABLE", check.detail),
                      "Do not use it as it is.", check.log};
    }
    for (const auto& [tool, check] : seen.sanitizers) {
        if (!check.failed()) continue;
        return Ruling{revise, "verify-sanitizer-failed",
                      formatted("{} reported '{}'", name_of(tool), check.detail), "Read its log.",
                      check.log};
    }
    return std::nullopt;
}

Objection object_to_proof(const TmaProof& proof) {
    if (proof.status == ProofStatus::unknown) {
        return Ruling{gather_evidence, "verify-no-proof",
                      "whether TMA ran is unknown: " + proof.problem, proof.remedy, proof.log};
    }
    if (proof.status != ProofStatus::did_not_run && proof.failed.empty()) return std::nullopt;
    // What was seen to fail says more than a call that was not reached, and what can be mended
    // less than what cannot.
    const auto rank = [](const FailedGate& gate) {
        return gate.gate == ProofGate::not_reached ? 2 : gate.rules_out_target ? 0 : 1;
    };
    const FailedGate gate = std::ranges::min(proof.all_failed(), {}, rank);
    const bool lies_in_run = gate.gate == ProofGate::policy || gate.gate == ProofGate::not_reached;
    return Ruling{lies_in_run             ? gather_evidence
                  : gate.rules_out_target ? revert
                                          : revise,
                  formatted("verify-gate-{}", name_of(gate.gate)),
                  formatted("TMA did not run{}, at the {} gate: {}",
                            proof.status == ProofStatus::did_not_run ? "" : " on every PE",
                            name_of(gate.gate), gate.seen),
                  gate.fix, proof.log};
}

Objection object_to_launches(const PairedResult& runs) {
    const auto is_fault = [&](const ArmLaunch& launch) {
        return !launch.value && !launch.lacks_only_metric;
    };
    if (const auto fault = std::ranges::find_if(runs.launches, is_fault);
        fault != runs.launches.end()) {
        const bool baseline_too =
            std::ranges::any_of(runs.failures_of(VerifyTiming::baseline_arm), is_fault);
        return Ruling{baseline_too ? gather_evidence : revert, "verify-launch-failed",
                      formatted("while it was timed, {} {}", runs.arms[fault->arm], fault->failure),
                      baseline_too ? "The baseline failed as well; find that cause first."
                                   : "The baseline never failed, so suspect a race.",
                      fault->log};
    }
    std::set<double> values;
    for (const ArmLaunch& launch : runs.launches) {
        if (!launch.value) {
            return Ruling{gather_evidence, "verify-no-metric",
                          formatted("{} {}", runs.arms[launch.arm], launch.failure),
                          "Compare --metric with the log.", launch.log};
        }
        values.insert(*launch.value);
    }
    for (const ContrastResult& seen : runs.contrasts) {
        if (const auto missing = missing_matches(runs, seen);
            missing && missing->may_explain_verdict)
            return Ruling{gather_evidence, "verify-no-metric", missing->text,
                          "Compare --metric with the log.", missing->log};
    }
    if (values.size() != 1 || runs.launches.size() < 6) return std::nullopt;
    return Ruling{gather_evidence, "verify-constant-metric",
                  formatted("--metric read {} from every launch", *values.begin()),
                  "Have it match the time, with enough digits.", runs.launches.front().log};
}

Ruling rule_on_gain(const Verification& seen) {
    const ContrastResult* ablation = seen.timing->ablation();
    const std::string gain = describe_speedup(*seen.timing->gain().judged.speedup);
    if (seen.proof.status != ProofStatus::ran) {
        return {gather_evidence, "verify-unproven",
                formatted("it is {} and the gates hold, but no TMA copy was seen", gain),
                "Read `smsp__sass_inst_executed_op_tma_st.sum` with Nsight Compute.",
                seen.proof.log};
    }
    if (ablation != nullptr && ablation->judged.verdict != ChangeVerdict::better) {
        const bool is_open = ablation->judged.verdict == ChangeVerdict::inconclusive;
        return {is_open ? gather_evidence : revise, "verify-gain-not-from-tma",
                formatted("it is {}, but the gain {} under DISABLE", gain,
                          is_open ? "was not shown to go" : "stays"),
                "Something else in the patch may earn it; try that without the donation."};
    }
    return {keep, "", formatted("its results pass, TMA ran, and it is {}", gain)};
}

/// A patch that also removes a copy can gain by that, and lose it again to TMA.
Objection object_to_tma_alone(const Verification& seen) {
    const ContrastResult* ablation = seen.timing->ablation();
    if (ablation == nullptr || ablation->judged.verdict != ChangeVerdict::worse)
        return std::nullopt;
    const auto baseline = seen.timing->runs.values_of(VerifyTiming::baseline_arm);
    const auto disabled = seen.timing->runs.values_of(VerifyTiming::ablation_arm);
    const PairedSettings& settings = seen.settings.paired;
    if (baseline.empty() ||
        settings.metric.speedup(median_value(baseline), median_value(disabled)) <
            1 + settings.threshold)
        return std::nullopt;
    return Ruling{revise, "verify-faster-without-tma",
                  formatted("the patch is {} with TMA as without, and without it has a better "
                            "median than the baseline",
                            describe_speedup(*ablation->judged.speedup)),
                  "Try the rest of the patch without the donation."};
}

Ruling rule_on_timing(const Verification& seen) {
    const ContrastResult& contrast = seen.timing->gain();
    const PairedSettings& settings = seen.settings.paired;
    const ChangeVerdict verdict = contrast.judged.verdict;
    const std::string threshold = formatted("{:g}%", settings.threshold * 100);
    const std::string change =
        contrast.judged.speedup ? describe_speedup(*contrast.judged.speedup) : "untimed";
    if (verdict == ChangeVerdict::better &&
        contrast.judged.speedup->estimate >= 1 + settings.threshold)
        return rule_on_gain(seen);
    if (verdict == ChangeVerdict::better || verdict == ChangeVerdict::inconclusive) {
        return {gather_evidence, "verify-inconclusive",
                formatted("after {} it is {}, which does not settle a gain of {}",
                          count_of(contrast.judged.pairs, "pair"), change, threshold),
                !contrast.cut_short.empty() ? sentence(contrast.cut_short) + " Allow more."
                : settings.metric.pattern() ? "Time more iterations in a launch, on a quiet node."
                                            : "Time the kernel itself, with --metric."};
    }
    if (verdict == ChangeVerdict::equivalent && !settings.metric.pattern()) {
        return {gather_evidence, "verify-inconclusive",
                formatted("the whole launch takes as long as before, within {}", threshold),
                "Start-up may hide the kernel; time that with --metric."};
    }
    const std::string loss = verdict == ChangeVerdict::worse
                                 ? "it is " + change
                                 : formatted("it is {}, within {} of no change", change, threshold);
    const ContrastResult* ablation = seen.timing->ablation();
    if (ablation != nullptr && ablation->judged.verdict == ChangeVerdict::better) {
        return {revise, "verify-no-gain", loss + ", though it is faster than under DISABLE",
                "The rest of the patch costs what TMA gains; a smaller donation may leave room "
                "for more CTAs."};
    }
    return {revert, "verify-no-gain", loss, "Leave this kernel without TMA, for this workload."};
}

Ruling rule_on(const Verification& seen) {
    for (const Objection& objection :
         {object_to_build(seen), object_to_results(seen), object_to_proof(seen.proof)}) {
        if (objection) return *objection;
    }
    if (seen.timing) {
        Objection objection = object_to_launches(seen.timing->runs);
        if (!objection) objection = object_to_tma_alone(seen);
        return objection ? *objection : rule_on_timing(seen);
    }
    if (seen.settings.times) {
        return {gather_evidence, "verify-no-baseline",
                "there is nothing to time it against: " + seen.disabled_results.detail,
                "Add --baseline with the unpatched file."};
    }
    if (seen.proof.status == ProofStatus::ran)
        return {gather_evidence, "", "its results pass and TMA ran; nothing was timed"};
    return {gather_evidence, "verify-unproven", "the gates hold, but no TMA copy was seen",
            "Read `smsp__sass_inst_executed_op_tma_st.sum` with Nsight Compute.", seen.proof.log};
}

}  // namespace

void decide_on(Verification& verification) {
    Ruling ruling = rule_on(verification);
    if (ruling.id.empty() && !verification.objection.empty()) {
        ruling = {revise, "verify-review-objects", ruling.reason + ", but the review objects",
                  "Runs that pass do not rule this out: " + verification.objection};
    }
    verification.decision = ruling.decision;
    verification.reason = ruling.reason;
    verification.withheld = ruling.withholds();
    verification.findings = merged(ruling.findings(), caveats_of(verification));
}

}  // namespace shmemtune
