#include "experiment/hypothesis/stages.h"
#include "experiment/paired/blind_spots.h"
#include "experiment/paired/speedup_text.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::hypothesis {
namespace {

void add_blind_spots(Findings& findings, const Trial& trial) {
    const PairedResult& runs = *trial.timing;
    const auto is_constant = [&](std::size_t arm) {
        const auto values = runs.values_of(arm);
        return values.size() > 1 && std::ranges::min(values) == std::ranges::max(values);
    };
    if (is_constant(Trial::arm_a) && is_constant(Trial::arm_b)) {
        findings.push_back({"experiment-constant-metric", Severity::warning,
                            formatted("The metric was {} in every launch of A, and {} in every one "
                                      "of {}, so no noise was seen.",
                                      runs.median_text(Trial::arm_a),
                                      runs.median_text(Trial::arm_b), runs.arms[Trial::arm_b]),
                            "Check that it matches the outcome, with enough digits."});
    }
    if (trial.ruling.decision != ChangeDecision::keep) return;
    const ContrastResult& seen = runs.contrasts.front();
    if (const auto spikes = one_sided_spikes(runs, seen.contrast, trial.request.paired.metric)) {
        findings.push_back(
            {"experiment-spikes",
             Severity::warning,
             sentence(spikes->text),
             "The test discounts such launches. More `--pairs` show whether they recur.",
             {cite({.file = spikes->log})}});
    }
    if (const auto missing = missing_matches(runs, seen)) {
        findings.push_back({"experiment-missing-matches",
                            Severity::warning,
                            sentence(missing->text),
                            "Check that both do the same work.",
                            {cite({.file = missing->log})}});
    }
    if (trial.sameness) {
        findings.push_back(
            {trial.sameness->id, Severity::warning, sentence(trial.sameness->reason),
             "Unless they differ in a file that no command names, the gain is chance."});
    }
}

void add_timing_caveats(Findings& findings, const Trial& trial) {
    const PairedResult& runs = *trial.timing;
    if (const auto failures = runs.failures_of(Trial::arm_a);
        !failures.empty() && trial.is_comparable && trial.judged().pairs > 0) {
        findings.push_back({"experiment-baseline-flaky",
                            Severity::warning,
                            formatted("A failed {}: it {}.", count_of(failures.size(), "time"),
                                      failures[0].failure),
                            "Those pairs were made up with others.",
                            {cite({.file = failures[0].log})}});
    }
    add_blind_spots(findings, trial);
    if (std::ranges::any_of(runs.launches, &ArmLaunch::is_set_aside)) {
        findings.push_back({"experiment-resumed", Severity::note,
                            "The timing was resumed after a break.",
                            "The round at the break counts as a warm-up, and not as a pair."});
    }
    const auto itself = trial.against_itself.value_or(PairedVerdict());
    if (trial.request.has_b() &&
        (itself.verdict == ChangeVerdict::better || itself.verdict == ChangeVerdict::worse)) {
        findings.push_back(
            {"experiment-false-alarm", Severity::warning,
             formatted("Against itself, A is {}.", describe_speedup(*itself.speedup)),
             "Chance does that once in twenty runs. If it recurs, distrust this set-up."});
    }
    if (trial.gpus.size() == 1 && trial.may_run_pes) {
        findings.push_back(
            {"experiment-one-gpu", Severity::note,
             "This node has one GPU, so if it ran several PEs, they shared it.",
             "Such figures are of copies inside one GPU, and say nothing of NVLink."});
    }
}

void add_sanitizer_caveats(Findings& findings, const Trial& trial) {
    std::map<std::string, std::vector<std::string>> tools_by_cause;
    std::map<std::string, Citations> logs;
    for (const auto& [tool, check] : trial.sanitizers) {
        if (check.status != CheckStatus::not_run || check.log.empty()) continue;
        tools_by_cause[check.detail].emplace_back(name_of(tool));
        logs[check.detail].push_back(cite({.file = check.log}));
    }
    for (const auto& [cause, tools] : tools_by_cause) {
        findings.push_back(
            {"experiment-sanitizer-not-run", Severity::warning,
             formatted("Compute Sanitizer's {} did not check B: {}.", list_of(tools), cause),
             "For a program without CUDA, `--sanitizer none` leaves it out.", logs[cause]});
    }
}

/// Where a gain is kept, though the file promised or forbade something else.
void add_record_caveats(Findings& findings, const Trial& trial) {
    const Request& request = trial.request;
    const Speedup gain = *trial.judged().speedup;
    if (trial.plan.most_of_outcome && gain.low > trial.plan.most_of_outcome) {
        findings.push_back({"experiment-beats-floor", Severity::warning,
                            formatted("B gains more than the {:.3f}x that the file allows.",
                                      *trial.plan.most_of_outcome),
                            std::string(causes_of_beaten_floor)});
    }
    if (trial.plan.predicted_of_outcome > *gain.high * (1 + request.paired.threshold)) {
        findings.push_back({"experiment-under-prediction", Severity::note,
                            formatted("The gain falls short of the predicted {:.3f}x.",
                                      *trial.plan.predicted_of_outcome),
                            "Another cost now limits the segment, or its share is smaller."});
    }
    if (trial.undo_is_far_from_a) {
        findings.push_back(
            {"experiment-undo-unlike-a", Severity::warning, sentence(trial.undo.detail),
             "It attributes nothing. Give an `undo` that differs from B by the move alone."});
    }
    const auto is_target = [](const Condition& gate) { return gate.architecture || gate.release; };
    for (const auto& [name, text] : request.record) {
        const bool is_gate =
            name == "hypothesis.gate" && std::ranges::all_of(request.gates, is_target);
        if (!is_gate && (name != "hypothesis.lose_condition" || !request.lose_conditions.empty()))
            continue;
        findings.push_back({"experiment-condition-unchecked", Severity::note,
                            formatted("The {} is only in words, and was not checked.",
                                      is_gate ? "gate" : "lose-condition"),
                            formatted("`[[{}]]` would measure it.", is_gate ? "gate" : "lose")});
    }
}

}  // namespace

Findings caveats_of(const Trial& trial) {
    Findings findings = trial.plan.findings;
    if (trial.timing) add_timing_caveats(findings, trial);
    add_sanitizer_caveats(findings, trial);
    if (trial.rebuilds) {
        findings.push_back(
            {"experiment-builds-overwrite", Severity::note,
             "One build overwrites what another made, so each was built again for its turn.",
             "Give each its own output, such as `app-{NAME}`, to build only once."});
    }
    if (trial.request.is_bundled) {
        findings.push_back({"experiment-bundled", Severity::note, "B bundles several changes.",
                            "The result holds for all of them together, and for none alone."});
    }
    if (trial.ruling.decision != ChangeDecision::keep) return findings;
    add_record_caveats(findings, trial);
    if (!trial.validation.front().is_measured) {
        findings.push_back({"experiment-exit-status-only", Severity::warning,
                            "B's results were judged by its exit status alone.",
                            "Add `--check`, unless the program fails on wrong data."});
    }
    for (const auto* sides : {&trial.guards, &trial.workloads}) {
        for (const SideResult& side : *sides) {
            if (side.check.passed()) continue;
            findings.push_back({"experiment-regression-unsettled", Severity::warning,
                                formatted("On '{}', {}.", side.name, side.check.detail),
                                "More `--pairs` would narrow that."});
        }
    }
    return findings;
}

}  // namespace shmemtune::hypothesis
