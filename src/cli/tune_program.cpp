#include "cli/tune_program.h"

#include <ostream>

#include "advice/space/exports.h"
#include "cli/paired_options.h"
#include "cli/stored_run.h"
#include "cli/tune_budget.h"
#include "cli/tune_space.h"
#include "experiment/paired/builds.h"
#include "experiment/tune/commands.h"
#include "support/format.h"
#include "support/output_file.h"
#include "views/tune_view.h"

namespace shmemtune::tune {
namespace {

constexpr auto stored_space = "space";
constexpr auto stored_outcome = "outcome";

/// All but the space.
ProgramRequest read_program_request(const RunRequest& asked, const Variables& environment) {
    const Invocation invocation = invocation_of(asked);
    ProgramRequest request{.program = asked.program,
                           .build = invocation.value("--build").value_or(""),
                           .folder = asked.folder,
                           .environment = environment,
                           .paired = read_tune_settings(invocation),
                           .has_timeout = invocation.has("--timeout"),
                           .budget = read_budget(invocation)};
    add_guards(invocation, request.paired);
    if (invocation.has("--build") && trim(request.build).empty())
        throw UserError("--build has no value");
    return request;
}

ProgramRequest stored_program_request(const Journal& journal, const Variables& environment) {
    const auto space = journal.fact(stored_space);
    if (!space) {
        throw UserError(formatted("the run in {} ended before it began; give its command again",
                                  journal.folder()));
    }
    ProgramRequest request = read_program_request(journal.request(), environment);
    request.planned =
        read_planned_space(*space, formatted("{}/{}", journal.folder(), journal_name));
    return request;
}

ExitStatus print_tuning(const Tuning& tuning, const Output& output) {
    output.print([&] { return tuning_document(tuning); }, [&] { return tuning_json(tuning); });
    return status_of(tuning.findings, tuning.is_withheld());
}

Tuning stored_tuning(const std::string& folder) {
    Journal journal = Journal::read(folder);
    StoredRunner runner(journal, nullptr);
    Tuning tuning = tune_program(stored_program_request(journal, {}), journal, runner);
    if (const auto then = journal.fact(stored_outcome); then && *then != name_of(tuning.outcome)) {
        tuning.findings.push_back(
            {"tune-decided-otherwise", Severity::note,
             formatted("When it ran, the outcome was `{}`.", *then),
             "Another release made it, or launches are missing from the store."});
    }
    return tuning;
}

ExitStatus tune_into(Journal& journal, Console& console, const Output& output) {
    if (journal.fact(stored_outcome)) {
        Tuning tuning = stored_tuning(journal.folder());
        tuning.findings =
            merged(tuning.findings,
                   {{"tune-not-run-again", Severity::warning,
                     "This run was finished before, so nothing was built or launched now.",
                     "To measure again, name a new `--out`."}});
        return print_tuning(tuning, output);
    }
    ProgramRequest request = stored_program_request(journal, console.environment);
    request.built_factors = factors_of_build(request);
    std::optional<LiveRun> live(std::in_place, journal, console);
    if (request.build.empty()) {
        // With nothing to build, this only refuses a program that changed during a break.
        std::vector<Arm> arms{launch_arm(request, request.space().baseline(), "")};
        build_arms(live->runner(), arms, {""});
    }
    const Tuning tuning = tune_program(std::move(request), journal, live->runner(),
                                       [&](const std::string& task) { live->describe(task); });
    live.reset();
    if (tuning.outcome == TuneOutcome::unfinished) {
        console.err << (tuning.answer.id == "tune-unfinished" ? "Interrupted" : "Stopped")
                    << "; to go on:\n  " << printable(resume_line(journal)) << '\n';
    } else {
        for (const WinnerFile& file : winner_files(tuning)) write_file(file.path, file.text);
        journal.add_fact(stored_outcome, std::string(name_of(tuning.outcome)));
    }
    return print_tuning(tuning, output);
}

ProgramRequest plan_request(const RunRequest& asked, const Invocation& invocation,
                            Console& console) {
    if (asked.program.empty()) {
        throw UserError(
            "tune needs a program after --, or a --workload; see `shmemtune tune --help`");
    }
    ProgramRequest request = read_program_request(asked, console.environment);
    request.planned = plan_space(
        invocation, console, {request.program, request.build, request.paired.check.value_or("")});
    if (request.planned.is_withheld()) return request;
    request.built_factors = factors_of_build(request);
    request.planned.findings = merged(request.planned.findings, obstacles_to_variables(request));
    return request;
}

}  // namespace

std::vector<OptionGroup> program_options() {
    OptionGroup judging{"How a launch is judged"};
    std::ranges::copy_if(
        paired_options().options, std::back_inserter(judging.options), [](const Option& option) {
            return is_one_of(option.flag, {"--metric", "--reduce", "--maximize", "--check"});
        });
    std::ranges::move(guard_options(), std::back_inserter(judging.options));
    judging.options.push_back(
        {"--build", "CMD", "Untimed, once for each variant that it depends on"});
    return {space_options(), judging, space_fact_options()};
}

ExitStatus run_program(const Invocation& invocation, Console& console, const Output& output) {
    if (invocation.has("--resume")) {
        Journal journal = resume_run("tune", invocation);
        return tune_into(journal, console, output);
    }
    RunRequest asked = run_request("tune", invocation);
    if (!invocation.operands.empty()) asked.flags["EVIDENCE"] = invocation.operands;
    const ProgramRequest request = plan_request(asked, invocation, console);
    if (invocation.has("--dry-run") || request.planned.is_withheld()) {
        output.print([&] { return tuning_plan_document(request); },
                     [&] { return tuning_plan_json(request); });
        return status_of({}, request.planned.is_withheld());
    }
    Journal journal = open_run(asked, invocation, console);
    if (!journal.fact(stored_space)) {
        journal.add_fact(stored_space, stored_text(request.planned));
        // Now, while an interrupt can still save the launches.
        for (const Finding& finding : request.planned.findings) {
            if (finding.severity == Severity::warning)
                console.err << printable(
                    formatted("warning: {} {}\n", finding.message, finding.fix));
        }
    }
    return tune_into(journal, console, output);
}

ExitStatus report_program(const std::string& folder, const Output& output) {
    return print_tuning(stored_tuning(folder), output);
}

}  // namespace shmemtune::tune
