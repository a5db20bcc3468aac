#include "cli/tune_command.h"

#include <set>

#include "cli/tune_program.h"
#include "cli/tune_workload.h"
#include "measure/store/journal.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace {

OptionGroup shared_tune_options() {
    return {"The run",
            {{"--budget", "LAUNCHES", "The most launches, or a time; else chosen for the space"},
             {"--time", "TIME", "The most time, as 90s, 10m or 1h30m"},
             {"--threshold", "PERCENT", "The least worthwhile gain; 2% by default"},
             {"--timeout", "SECONDS", "The limit of each launch"},
             {"--seed", "N", "Repeat a search and its order of launches"},
             {"--out", "DIR", "Store the run here, and not under TMPDIR"},
             {"--resume", "DIR", "Go on with a run that was interrupted"},
             {"--dry-run", "", "Show the space and the cost, and run nothing"}}};
}

/// The modes have some flags in common, which can be declared only once.
std::vector<OptionGroup> tune_options() {
    std::vector<OptionGroup> groups = tune::program_options();
    groups.insert(groups.end() - 1, shared_tune_options());
    std::ranges::move(tune::workload_options(), std::back_inserter(groups));
    groups.push_back(output_options());
    std::set<std::string> declared;
    for (OptionGroup& group : groups) {
        std::erase_if(group.options,
                      [&](const Option& option) { return !declared.insert(option.flag).second; });
    }
    return groups;
}

void refuse_flags_of_workload(const Invocation& invocation) {
    std::set<std::string> allowed;
    for (const OptionGroup& group : tune::program_options()) {
        for (const Option& option : group.options) allowed.insert(option.flag);
    }
    for (const OptionGroup& group : tune::workload_options()) {
        for (const Option& option : group.options) {
            if (invocation.has(option.flag) && !allowed.contains(option.flag))
                throw UserError(formatted("{} needs --workload", option.flag));
        }
    }
}

bool holds_workload(const std::string& folder) {
    return Journal::read(folder).request().flags.contains("--workload");
}

ExitStatus run_tune(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    const auto resumed = invocation.value("--resume");
    if (resumed ? holds_workload(*resumed) : invocation.has("--workload"))
        return tune::run_workload(invocation, console, output);
    if (!resumed) refuse_flags_of_workload(invocation);
    return tune::run_program(invocation, console, output);
}

}  // namespace

ExitStatus report_tune(const std::string& folder, const Output& output) {
    return holds_workload(folder) ? tune::report_workload(folder, output)
                                  : tune::report_program(folder, output);
}

Command tune_command() {
    return {
        .name = "tune",
        .summary = "Search for the fastest settings, and confirm the gain on fresh pairs",
        .notes =
            "Examples:\n"
            "  shmemtune tune --auto --metric 'time ([0-9.]+) us' -- mpirun -n 16 ./app\n"
            "  shmemtune tune --param CTAS=32,16,64,128 --time 10m -- ./app --ctas {CTAS}\n"
            "  shmemtune tune --workload put --size 1MiB",
        .groups = tune_options(),
        .run = run_tune,
        .after_dashes = "[-- PROGRAM...]",
        .operands = {"[EVIDENCE...]", "", "What is known of the nodes; else this one is probed"}};
}

}  // namespace shmemtune
