#include "experiment/hypothesis/stages.h"
#include "experiment/paired/speedup_text.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::hypothesis {
namespace {

/// Why something that was asked for has no result.
std::string not_reached(const Trial& trial) {
    return trial.folder.empty()     ? "nothing was run"
           : trial.is_unfinished    ? "the run is unfinished"
           : !trial.request.has_b() ? "there is no B"
                                    : "the run ended before it";
}

/// `missing` is the key that would ask for it, if it was not asked for.
Validation level_from(const Trial& trial, Level level, const RunCheck& check,
                      std::string_view missing) {
    if (!check.detail.empty()) return {level, check.status != CheckStatus::not_run, check.detail};
    if (missing.empty()) return {level, false, not_reached(trial)};
    return {level, false,
            formatted("it needs {}{}", missing,
                      trial.request.file.empty() ? " in a hypothesis file" : "")};
}

Validation correctness_of(const Trial& trial) {
    const Request& request = trial.request;
    if (trial.results.failed()) return {Level::correctness, true, trial.results.detail};
    if (!trial.results.passed()) return {Level::correctness, false, not_reached(trial)};
    const bool has_oracle = request.paired.check || !request.b.check.empty();
    std::vector<std::string> parts{has_oracle ? "the check passed after each launch of B"
                                              : "with no `--check`, only the exit status was seen"};
    bool found_fault = false;
    for (const auto& [tool, check] : trial.sanitizers) {
        parts.push_back(formatted("{} {}", name_of(tool),
                                  check.passed()   ? "passed"
                                  : check.failed() ? "failed"
                                                   : "did not run"));
        found_fault |= check.failed();
    }
    return {Level::correctness, has_oracle || found_fault, join(parts, "; ")};
}

Validation dispatch_of(const Trial& trial) {
    if (trial.build.failed()) return {Level::dispatch, true, "a build failed"};
    Validation seen = level_from(trial, Level::dispatch, trial.dispatch,
                                 trial.request.dispatch ? "" : "`dispatch`");
    if (trial.build.passed())
        seen.detail =
            formatted("it builds, {} {}", seen.is_measured ? "and" : "which proves no dispatch;",
                      seen.detail);
    return seen;
}

/// From the metric, the guards and the workloads of this level.
Validation timed_level(const Trial& trial, Level level, std::string_view missing) {
    const Request& request = trial.request;
    std::vector<std::string> seen;
    bool was_asked = false;
    const auto add = [&](const std::string& name, const PairedVerdict& judged,
                         const std::string& text) {
        was_asked = true;
        if (judged.speedup && judged.speedup->low)
            seen.push_back(
                formatted("{}: {}", name, text.empty() ? name_of(judged.verdict) : text));
    };
    const bool has_pattern = request.paired.metric.pattern().has_value();
    if (level == request.metric_level.value_or(has_pattern ? Level::kernel : Level::macro)) {
        add(has_pattern ? "the program's own figure" : "wall time",
            request.has_b() ? trial.judged() : PairedVerdict(), "");
    }
    for (const auto* sides : {&trial.guards, &trial.workloads}) {
        for (const SideResult& side : *sides) {
            if (side.level == level || level == Level::regressions)
                add(side.name, side.judged,
                    side.check.failed()   ? "failed"
                    : side.check.passed() ? "passed"
                                          : "open");
        }
    }
    if (!seen.empty()) return {level, true, join(seen, "; ")};
    return {level, false, was_asked ? not_reached(trial) : formatted("it needs {}", missing)};
}

std::vector<Validation> validation_of(const Trial& trial) {
    const Request& request = trial.request;
    return {correctness_of(trial),
            dispatch_of(trial),
            level_from(trial, Level::mechanism, trial.mediator.check,
                       request.mediator.reading.is_given() ? "" : "a `[mediator]`"),
            timed_level(trial, Level::kernel, "a metric that times the kernel itself"),
            timed_level(trial, Level::scale, "a `[[workload]]` of the level `scale`"),
            timed_level(trial, Level::macro, "wall time, or a `[[workload]]` of the level `macro`"),
            level_from(trial, Level::attribution, trial.undo,
                       request.undo.command.empty() ? "`undo`" : ""),
            timed_level(trial, Level::regressions,
                        request.file.empty() ? "`--guard`, or a `[[workload]]` in a hypothesis file"
                                             : "a `[[guard]]` or a `[[workload]]`")};
}

Ruling keeping(const Trial& trial) {
    std::vector<std::string> grounds{"B is " + describe_speedup(*trial.judged().speedup)};
    if (trial.validation.front().is_measured) grounds.emplace_back("its results pass");
    if (trial.mediator.check.passed()) grounds.emplace_back("the mediator moved as predicted");
    if (trial.undo.passed()) grounds.emplace_back("the gain goes when the move is undone");
    const double threshold = trial.request.paired.threshold;
    const bool shows_threshold = trial.judged().speedup->low >= (1 + threshold) * (1 - 1e-9);
    return {ChangeDecision::keep, "", list_of(grounds),
            shows_threshold ? ""
                            : formatted("Its estimate reaches the threshold of {:g}%, but the "
                                        "interval allows less; more `--pairs` would tell.",
                                        threshold * 100)};
}

}  // namespace

void conclude(Trial& trial, const Objection& objection) {
    trial.validation = validation_of(trial);
    trial.ruling = objection ? *objection : keeping(trial);
    trial.findings = merged(trial.ruling.findings(), caveats_of(trial));
}

}  // namespace shmemtune::hypothesis
