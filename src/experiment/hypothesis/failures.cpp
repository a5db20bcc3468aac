#include "experiment/hypothesis/stages.h"
#include "experiment/paired/blind_spots.h"
#include "support/format.h"

namespace shmemtune::hypothesis {
namespace {

Objection object_to_missing_matches(Trial& trial, const PairedResult& runs, bool is_main) {
    for (const ContrastResult& seen : runs.contrasts) {
        const auto missing = missing_matches(runs, seen);
        if (!missing || !missing->may_explain_verdict) continue;
        if (is_main) trial.is_comparable = false;
        return Ruling{ChangeDecision::gather_evidence, "experiment-missing-matches", missing->text,
                      "A lost rank or a nan would look like a gain. If the counts should differ, "
                      "match one line that both print.",
                      missing->log};
    }
    return std::nullopt;
}

}  // namespace

Ruling rule_on_failure(Trial& trial, bool is_of_a, FailureKind kind, const std::string& failure,
                       const std::string& log, const std::string& where) {
    using enum ChangeDecision;
    if (where.empty()) trial.is_comparable = false;
    const std::string_view patience =
        kind == FailureKind::timeout ? " If it only needs longer, raise `--timeout`." : "";
    if (kind == FailureKind::check_not_found) {
        return {gather_evidence, "experiment-check-not-found",
                "the check names a program that was not found", "Correct its command.", log};
    }
    if (is_of_a) {
        return {gather_evidence, "experiment-baseline-failed",
                formatted("the baseline{} {}", where.empty() ? " itself" : where, failure),
                formatted("That says nothing about B. Make the baseline pass first.{}", patience),
                log};
    }
    if (kind == FailureKind::program_not_found) {
        return {revise, "experiment-cannot-start",
                formatted("B{} names a program that was not found", where), "Check its command.",
                log};
    }
    trial.faults_b = true;
    trial.results = {CheckStatus::failed, formatted("B{} {}", where, failure), log};
    return {revert, "experiment-wrong-results", trial.results.detail + ". A ran well",
            formatted("Do not use B as it is.{}", patience), log};
}

bool cannot_go_on(const PairedResult& runs) {
    return std::ranges::any_of(runs.launches, [](const ArmLaunch& launch) {
        return !launch.value && (launch.arm == Trial::arm_b || launch.round == 0);
    });
}

Objection object_to_launches(Trial& trial, const PairedResult& runs, const std::string& where) {
    const auto of_a = runs.failures_of(Trial::arm_a);
    const auto of_b = runs.failures_of(Trial::arm_b);
    const bool gave_a_up = std::ssize(of_a) >= trial.request.paired.most_failures;
    if (!cannot_go_on(runs) && !gave_a_up)
        return object_to_missing_matches(trial, runs, where.empty());
    const ArmLaunch first = !of_a.empty()   ? of_a.front()
                            : !of_b.empty() ? of_b.front()
                                            : runs.failures_of(runs.arms.size() - 1).front();
    if (!first.lacks_only_metric) {
        return rule_on_failure(trial, first.arm != Trial::arm_b || !trial.request.has_b(),
                               first.failure_kind, first.failure, first.log, where);
    }
    return Ruling{ChangeDecision::gather_evidence, "experiment-no-metric",
                  formatted("{} {}", runs.arms[first.arm], first.failure),
                  "Compare the pattern with the log.", first.log};
}

}  // namespace shmemtune::hypothesis
