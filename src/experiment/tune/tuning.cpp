#include "experiment/tune/tuning.h"

#include "experiment/tune/commands.h"
#include "experiment/tune/drift.h"
#include "experiment/tune/stages.h"
#include "support/format.h"

namespace shmemtune::tune {
namespace {

constexpr auto best_command_fact = "the command of the best";
constexpr auto built_factors_fact = "factors of the build";

void keep_built_factors(ProgramRequest& request, Ledger& ledger) {
    if (request.build.empty()) return;
    ledger.decide_numbers(built_factors_fact,
                          {request.built_factors.begin(), request.built_factors.end()});
    request.built_factors.clear();
    for (const double factor : ledger.numbers(built_factors_fact, 0))
        request.built_factors.push_back(ledger.index_below(factor, request.space().factors.size()));
}

void run_stages(Tuning& tuning, Testbed& testbed) {
    testbed.recall();
    recall_shifts(testbed);
    Guide guide(testbed);
    explore(testbed, guide);
    Finale finale;
    if (!testbed.history.timed(RunHistory::baseline).empty())
        confirm_winner(testbed, guide, finale);
    give_answer(tuning, testbed, finale);
    if (!tuning.is_confirmed()) return;
    tuning.worths = measure_worths(testbed, finale);
    // The winner may yet have failed a launch.
    give_answer(tuning, testbed, finale);
    if (!tuning.is_confirmed()) tuning.worths.clear();
}

Finding why_unfinished(const RunHistory& history) {
    if (history.attempts.empty() || !history.attempts.back().is_excused) {
        return {"tune-unfinished", Severity::warning,
                "The run is unfinished, so it has no answer yet.",
                "`shmemtune tune --resume` goes on with it."};
    }
    const Attempt& last = history.attempts.back();
    return {"tune-machine-failing",
            Severity::warning,
            formatted("The run stopped: your own settings ran well before, and now the program {} "
                      "with them. The last failures count against no candidate.",
                      last.failure),
            "Repair the machine or the allocation; `shmemtune tune --resume` then goes on.",
            {cite({.file = last.log})}};
}

}  // namespace

Tuning tune_program(ProgramRequest request, Journal& journal, StoredRunner& runner,
                    const ProgressReport& progress) {
    Ledger ledger(journal, runner, request.budget.seconds);
    keep_built_factors(request, ledger);
    Testbed testbed(request, ledger, progress);
    Tuning tuning{request, journal.folder()};
    try {
        run_stages(tuning, testbed);
    } catch (const RunBroken&) {
        tuning = {request, journal.folder()};
        tuning.answer = why_unfinished(testbed.history);
    }
    tuning.most_launches = testbed.most_launches();
    tuning.seconds = ledger.command_seconds();
    if (!testbed.reader.units().empty()) tuning.unit = testbed.reader.units().front();
    if (!request.paired.metric.pattern()) tuning.unit = {"s", PrintedUnit::Kind::time, 1e6};
    tuning.search_end = parse_name<SearchEnd>(ledger.decided(search_end_fact).value_or(""));
    tuning.history = testbed.history;
    for (Entrant& entrant : tuning.history.entrants)
        entrant.out = testbed.why_out(entrant.candidate);
    // Where its variables go depends on the launcher and the files that the run saw.
    const std::string command = launch_command(request, tuning.best());
    if (tuning.outcome != TuneOutcome::unfinished) ledger.decide(best_command_fact, command);
    tuning.command = ledger.decided(best_command_fact).value_or(command);
    tuning.findings = merged(tuning.answer.id.empty() ? Findings() : Findings{tuning.answer},
                             merged(caveats_of(tuning, testbed), request.planned.findings));
    return tuning;
}

}  // namespace shmemtune::tune
