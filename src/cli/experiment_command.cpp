#include "cli/experiment_command.h"

#include <filesystem>

#include "cli/bisect.h"
#include "cli/experiment_options.h"
#include "cli/stored_run.h"
#include "evidence/intake/inputs.h"
#include "support/format.h"
#include "support/line_reader.h"
#include "support/shell.h"
#include "views/experiment_view.h"

namespace shmemtune {
namespace {

using hypothesis::Trial;

constexpr auto stored_decision = "decision";
constexpr auto not_run_again = "experiment-not-run-again";

ExitStatus status_of_step(const Trial& trial) {
    if (trial.faults_b) return ExitStatus::bad_news;
    const ChangeVerdict verdict = trial.judged().verdict;
    const bool is_good = verdict == ChangeVerdict::better || verdict == ChangeVerdict::equivalent;
    return is_good && trial.is_comparable && !trial.is_unfinished ? ExitStatus::answered
                                                                  : untestable_step;
}

ExitStatus print_trial(const Trial& trial, const Output& output, bool bisects = false) {
    const bool is_old = std::ranges::count(trial.findings, not_run_again, &Finding::id) > 0;
    const std::string_view step = !bisects                                        ? ""
                                  : status_of_step(trial) == ExitStatus::answered ? "Good."
                                  : trial.faults_b                                ? "Bad."
                                                                                  : "Skip.";
    output.print(
        [&] {
            return experiment_document(trial, is_old ? "An earlier result; nothing ran now." : "",
                                       step);
        },
        [&] { return experiment_json(trial); });
    return bisects ? status_of_step(trial) : status_of(trial.findings, trial.ruling.withholds());
}

RunRequest asked_experiment(const Invocation& invocation, Console& console) {
    for (const char* flag : {"--move", "--from", "--kernel"}) {
        if (invocation.has(flag)) throw UserError(formatted("{} needs --init", flag));
    }
    if (invocation.operands.size() > 1)
        throw UserError(
            "experiment takes one FILE; put each command in quotes, or the program after --");
    RunRequest asked = run_request("experiment", invocation);
    if (invocation.operands.empty()) return asked;
    const std::string& path = invocation.operands.front();
    if (Journal::is_in(path))
        throw UserError(formatted(
            "{} is a stored run; --resume goes on with it, and `shmemtune report` prints it",
            path));
    with_input({path}, console.in, [&](std::istream& input, const std::string& name) {
        asked.file_name = name;
        asked.file_text = read_text(input, name);
    });
    if (path != "-")
        asked.folder = std::filesystem::canonical(std::filesystem::absolute(path).parent_path());
    return asked;
}

Trial run_into(Journal& journal, Console& console) {
    const bool was_finished = journal.fact(stored_decision).has_value();
    const bool was_built =
        std::ranges::count(journal.launches(), "build", &JournalLaunch::purpose) > 0;
    LiveRun live(journal, console);
    Trial trial = run_trial(read_experiment(journal.request()), live.runner(), console.environment);
    if (trial.is_unfinished) throw UserError("interrupted; to go on:\n  " + resume_line(journal));
    live.runner().remember(stored_decision,
                           [&] { return std::string(name_of(trial.ruling.decision)); });
    if (was_finished && live.runner().launched() == 0) {
        trial.findings = merged(
            trial.findings, {{not_run_again, Severity::warning,
                              "This run was finished before, so nothing was built or launched now.",
                              "To measure again, name a new `--out`."}});
    } else if (was_built && !trial.rebuilds) {
        trial.findings =
            merged(trial.findings, {{"experiment-not-built-again", Severity::warning,
                                     "The run went on with what it had built before the break.",
                                     "If the source has changed since, name a new `--out`."}});
    }
    return trial;
}

ExitStatus run_experiment(const Invocation& invocation, Console& console) {
    if (invocation.has("--init")) return write_hypothesis_file(invocation, console);
    const Output output(invocation, console);
    const bool bisects = invocation.has("--bisect");
    if (invocation.has("--resume")) {
        Journal journal = resume_run("experiment", invocation);
        return print_trial(run_into(journal, console), output, bisects);
    }
    const RunRequest asked = asked_experiment(invocation, console);
    const hypothesis::Request request = read_experiment(asked);
    if (invocation.has("--plan") && request.file.empty())
        throw UserError("--plan needs a hypothesis file, which --init writes");
    const Trial planned = hypothesis::plan_trial(request);
    if (invocation.has("--plan") || !planned.ruling.id.empty())
        return print_trial(planned, output, bisects);
    require_runnable(request);
    Journal journal = open_run(asked, invocation, console);
    // A changed program is noticed, but the sources of a build are unknown.
    if (journal.fact(stored_decision) &&
        !(request.build + request.a.build + request.b.build).empty()) {
        throw UserError(
            formatted("{} holds a finished run, and its build may give another program now; name a "
                      "new --out, or print the old result:\n  {}",
                      journal.folder(), shell_command({"shmemtune", "report", journal.folder()})));
    }
    return print_trial(run_into(journal, console), output, bisects);
}

}  // namespace

ExitStatus report_experiment(const std::string& folder, const Output& output) {
    Journal journal = Journal::read(folder);
    StoredRunner runner(journal, nullptr);
    Trial trial = run_trial(read_experiment(journal.request()), runner, {});
    if (const auto then = journal.fact(stored_decision);
        then && *then != name_of(trial.ruling.decision)) {
        trial.findings.push_back(
            {"experiment-decided-otherwise", Severity::note,
             formatted("When it ran, the decision was `{}`.", *then),
             "Another release made it, or launches are missing from the store."});
    }
    return print_trial(trial, output);
}

Command experiment_command() {
    return {
        .name = "experiment",
        .summary = "Time A against B in random pairs, and test a hypothesis up to a decision",
        .notes =
            "Examples:\n"
            "  shmemtune experiment --a ./old --b ./new --metric 'time ([0-9.]+) us'\n"
            "  shmemtune experiment --env NVSHMEM_TMA_POLICY=DISABLE,ENABLE -- mpirun -n 2 ./app\n"
            "  shmemtune experiment --init idea.toml && shmemtune experiment idea.toml --plan",
        .groups = experiment_options(),
        .run = run_experiment,
        .after_dashes = "[-- PROGRAM...]",
        .operands = {"[FILE]", "", "A hypothesis file"}};
}

}  // namespace shmemtune
