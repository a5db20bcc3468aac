#include "experiment/hypothesis/stages.h"
#include "experiment/paired/speedup_text.h"
#include "measure/profile/ncu_values.h"
#include "support/add_once.h"
#include "support/format.h"

namespace shmemtune::hypothesis {
namespace {

using enum ChangeDecision;

constexpr auto gpu_query =
    "nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv,noheader";

Objection look_at_gpus(Lab& lab) {
    const ArmOutput output = lab.run_tool({"this node", "", lab.a.folder, lab.a.environment},
                                          gpu_query, "GPUs", std::chrono::seconds(30));
    for (const std::string_view line : words(output.text, "\r\n")) {
        const auto cells = split(line, ',');
        if (cells.size() == 3 && parse_version(trim(cells[1]))) lab.trial.gpus.emplace_back(line);
    }
    return std::nullopt;
}

Objection build_variants(Lab& lab) {
    const auto culprit = lab.build();
    if (!culprit) return std::nullopt;
    const RunCheck& build = lab.trial.build;
    lab.trial.is_comparable = false;
    return Ruling{
        *culprit == lab.b.name ? revise : gather_evidence, "experiment-build-failed",
        formatted("the build{} fails: {}", culprit->empty() ? "" : " of " + *culprit, build.detail),
        "Read its log.", build.log};
}

Objection prove_dispatch(Lab& lab, const ArmOutput& of_a, const ArmOutput& of_b) {
    const auto& pattern = lab.request.dispatch;
    if (!pattern) return std::nullopt;
    RunCheck& check = lab.trial.dispatch;
    if (!pattern->is_in(of_b.text)) {
        check = {CheckStatus::failed, formatted("B did not print `{}`", pattern->text()), of_b.log};
    } else if (pattern->is_in(of_a.text)) {
        check = {CheckStatus::failed, formatted("A prints `{}` too", pattern->text()), of_a.log};
    } else {
        check = {CheckStatus::passed, formatted("only B prints `{}`", pattern->text()), of_b.log};
        return std::nullopt;
    }
    return Ruling{revise, "experiment-not-dispatched",
                  "the new code is not shown to run in B alone: " + check.detail,
                  "Check how each is built, and what selects the new path.", check.log};
}

/// The quick form leaves this to the warm-up, unless a sanitizer comes first.
Objection check_first_launches(Lab& lab) {
    if (!lab.request.has_b() || (lab.request.file.empty() && lab.request.sanitizers.empty()))
        return std::nullopt;
    const CheckedOutput of_a = lab.run_checked(lab.a, "results");
    if (!of_a.failure.empty())
        return rule_on_failure(lab.trial, true, of_a.failure_kind, of_a.failure, of_a.log);
    if (const Objection objection = check_late_gates(lab, of_a.output)) return objection;
    const CheckedOutput of_b = lab.run_checked(lab.b, "results");
    if (!of_b.failure.empty())
        return rule_on_failure(lab.trial, false, of_b.failure_kind, of_b.failure, of_b.log);
    lab.trial.results = {CheckStatus::passed, "", of_b.log};
    if (const Objection objection = prove_dispatch(lab, of_a.output, of_b.output)) return objection;
    return check_lose_conditions(lab, of_b.output);
}

Objection run_sanitizers(Lab& lab) {
    const Mediator& mediator = lab.request.mediator;
    std::vector<std::string> kernels;
    for (const std::string& kernel : {mediator.kernel_of_b, mediator.reading.kernel}) {
        // The sanitizer matches mangled names, and passes a run in which none matched.
        const std::string name = function_name(kernel);
        if (!name.empty()) add_once(kernels, name);
    }
    for (auto& [tool, check] : lab.trial.sanitizers) {
        check = run_sanitizer(lab, lab.b, lab.a, tool, kernels, lab.request.sanitizer_limit);
        if (!check.failed()) continue;
        lab.trial.faults_b = true;
        return Ruling{revise, "experiment-sanitizer-failed",
                      formatted("{} reported '{}' in B", name_of(tool), check.detail),
                      "Read its log.", check.log};
    }
    return std::nullopt;
}

Objection object_to_unknown_losses(Lab& lab) {
    for (const auto& [name, check] : lab.trial.lose_conditions) {
        if (check.passed()) continue;
        return Ruling{
            gather_evidence, "experiment-lose-condition-unknown",
            formatted("B is {}, but whether the lose-condition '{}' is met is unknown: {}",
                      describe_speedup(*lab.trial.judged().speedup), name, check.detail),
            "Run where it can be told, or take it out of the file.", check.log};
    }
    return std::nullopt;
}

/// A floor from a profile is rough, so only a gain far past it is withheld.
Objection object_to_impossible_gain(Lab& lab) {
    constexpr double leeway = 2;
    const auto most = lab.trial.plan.most_of_outcome;
    const Speedup gain = *lab.trial.judged().speedup;
    if (!most || *gain.low <= leeway * *most) return std::nullopt;
    return Ruling{gather_evidence, "experiment-beats-floor",
                  formatted("B is {}, far past the {:.3f}x that the file allows",
                            describe_speedup(gain), *most),
                  std::string(causes_of_beaten_floor)};
}

constexpr std::array stages{
    look_at_gpus,         check_early_gates,        build_variants, look_at_programs,
    check_first_launches, run_sanitizers,           time_a_and_b,   object_to_impossible_gain,
    measure_mediator,     object_to_unknown_losses, undo_move,      try_workloads};

Objection go_through_stages(Lab& lab) {
    try {
        for (const auto stage : stages) {
            if (const Objection objection = stage(lab)) return objection;
        }
        return std::nullopt;
    } catch (const BudgetSpent&) {
        return Ruling{
            gather_evidence, "experiment-budget-spent",
            formatted("`--budget {}` was spent before all was checked", *lab.request.paired.budget),
            "Allow more launches."};
    } catch (const RunBroken&) {
        lab.trial.is_unfinished = true;
        return Ruling{gather_evidence, "experiment-unfinished", "the run is unfinished",
                      "Go on with `shmemtune experiment --resume` and this folder."};
    }
}

/// Returns the plan's objection.
Objection prepare(Trial& trial) {
    const Request& request = trial.request;
    trial.plan = make_plan(request);
    if (request.has_b() || !request.file.empty()) {
        for (const SanitizerTool tool : request.sanitizers) trial.sanitizers.push_back({tool});
        for (const SideFigure& guard : request.paired.figures) trial.guards.push_back({guard.name});
    }
    for (const Workload& workload : request.workloads)
        trial.workloads.push_back({workload.name, workload.level});
    const Objection gate = check_stated_gates(trial);
    return gate ? gate : trial.plan.objection;
}

}  // namespace

Trial plan_trial(const Request& request) {
    Trial trial{request};
    const Objection objection = prepare(trial);
    const std::string found =
        !trial.plan.predicted_of_outcome
            ? "the file predicts no gain yet, so there is none to rule out"
        : trial.plan.most_of_segment
            ? "the predicted gain reaches the threshold, and stays within the floor"
        : !trial.plan.after.terms.empty()
            ? "the predicted gain reaches the threshold; to hold it against the floor, give `time` "
              "under `[floor]`"
            : "the predicted gain reaches the threshold, and there is no floor to hold it against";
    conclude(trial, objection.value_or(Ruling{gather_evidence, "", found + ". Nothing was run"}));
    return trial;
}

Trial run_trial(const Request& request, StoredRunner& runner, const Variables& environment) {
    Trial trial{.request = request, .folder = runner.folder()};
    Objection objection = prepare(trial);
    Lab lab(trial, runner, environment);
    if (!objection) objection = go_through_stages(lab);
    conclude(trial, objection);
    return trial;
}

}  // namespace shmemtune::hypothesis
