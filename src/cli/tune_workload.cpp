#include "cli/tune_workload.h"

#include <ostream>

#include "cli/flag_values.h"
#include "cli/own_settings.h"
#include "cli/tune_budget.h"
#include "cli/tune_workload_bench.h"
#include "experiment/workload/procedure.h"
#include "experiment/workload/record_store.h"
#include "nvshmem/effective_settings.h"
#include "support/format.h"
#include "support/output_file.h"
#include "support/supervisor.h"
#include "views/exports.h"
#include "views/workload_view.h"

namespace shmemtune::tune {
namespace workload {
namespace {

constexpr std::size_t most_sizes = 64;
constexpr int most_ctas = 65535;

/// Steps of four, from where a call's fixed cost rules to far past any L2 cache.
std::vector<std::int64_t> default_sizes() {
    std::vector<std::int64_t> sizes;
    for (std::int64_t size = 4096; size <= std::int64_t{256} << 20; size *= 4)
        sizes.push_back(size);
    return sizes;
}

void refuse_other_flags(const Invocation& invocation) {
    if (!invocation.program.empty() || !invocation.operands.empty())
        throw UserError(
            "--workload runs shmemtune's own benchmark, so it takes no program or file");
    for (const auto& [flag, values] : invocation.values) {
        if (includes(flags_from_bench, flag) ||
            is_one_of(flag,
                      {"--workload", "--size", "--max-ctas", "--rotate", "--budget", "--time",
                       "--threshold", "--seed", "--out", "--dry-run", "--format", "--output"}))
            continue;
        throw UserError(formatted("{} is for `tune -- PROGRAM`, and not for --workload", flag));
    }
    if (invocation.has("--node-rank") && read_budget(invocation).seconds)
        throw UserError("the two sides of a pair must plan alike, so give --budget in launches");
}

Request read_request(const Invocation& invocation, const Console& console) {
    if (!invocation.has("--workload")) throw UserError("name a --workload: " + choices_of<Call>());
    const PairedSettings settings = read_tune_settings(invocation);
    Request request{*enum_flag<Call>(invocation, "--workload"),
                    invocation.has("--size") ? read_sizes(invocation, "--size") : default_sizes(),
                    count_flag(invocation, "--max-ctas", most_ctas),
                    invocation.has("--rotate"),
                    settings.threshold,
                    settings.seed,
                    EffectiveSettings(own_settings(console.environment), std::nullopt)
                        .text(tma_policy)
                        .value_or("")};
    if (request.sizes.empty() || request.sizes.size() > most_sizes)
        throw UserError(formatted("--size takes from 1 to {} sizes", most_sizes));
    // Without it a get would time the reader's cache, and not the link.
    request.rotates |= request.call == Call::get;
    return request;
}

Report report_of(const Record& record, const std::string& folder) {
    Outcome outcome = judge(record);
    Findings findings = findings_of(record, outcome, folder);
    return {record, std::move(outcome), std::move(findings), folder};
}

ExitStatus print_report(const Report& report, const Output& output) {
    output.print([&] { return report_document(report); }, [&] { return report_json(report); });
    return status_of(report.findings, report.outcome.is_withheld);
}

void write_settings(const Report& report) {
    if (report.outcome.is_withheld || report.outcome.cannot_run) return;
    const Assignments settings = settings_for(report.record, report.outcome);
    const std::string about = settings.empty() ? "# The best geometry needs no setting.\n"
                                               : "# For the staged TMA route.\n";
    std::string config = about;
    for (const auto& [name, value] : settings) config += formatted("{}={}\n", name, value);
    write_file(report.folder + "/nvshmem.conf", config);
    write_file(report.folder + "/exports.sh",
               about + join(shell_lines({settings}), "\n") + (settings.empty() ? "" : "\n"));
}

void launch_the_rest(Record& record, BenchSetup setup, Journal& journal, Console& console) {
    const InterruptCatcher catcher;
    LiveBench live(std::move(setup), journal, console);
    save_record(record, journal);
    try {
        live.prepare(record);
    } catch (const UserError&) {
        if (!catcher.caught()) throw;
    }
    const auto launch = [&](const Batch& batch) {
        return catcher.caught() ? LaunchResult{LaunchResult::interrupted}
                                : live.launch(record.request, batch);
    };
    search(record, read_budget(invocation_of(journal.request())),
           {live.placement(), launch, [&](const Record& now) { save_record(now, journal); }});
}

/// `setup` is found anew if it is needed and not given.
ExitStatus run_into(Journal journal, std::optional<BenchSetup> setup, Console& console,
                    const Output& output) {
    const Invocation asked = invocation_of(journal.request());
    std::optional<Record> record = load_record(journal);
    if (!record) record = {read_request(asked, console)};
    if (record->is_finished) {
        console.err << "This run was finished before, so nothing was launched now.\n";
    } else {
        launch_the_rest(*record, setup ? std::move(*setup) : set_up(asked, console), journal,
                        console);
        if (!record->is_finished)
            console.err << "To go on: " << printable(resume_line(journal)) << '\n';
    }
    const Report report = report_of(*record, journal.folder());
    write_settings(report);
    return print_report(report, output);
}

ExitStatus start_run(Invocation invocation, Console& console, const Output& output) {
    refuse_other_flags(invocation);
    // The two sides of a pair plan apart, and must come to one order.
    if (invocation.has("--node-rank")) invocation.values.insert({"--seed", {"0"}});
    const Request request = read_request(invocation, console);
    const Budget budget = read_budget(invocation);
    // A resumed run may start in another folder.
    for (const char* flag : {"--prefix", "--program"}) {
        if (!invocation.has(flag)) continue;
        for (std::string& path : invocation.values[flag]) path = std::filesystem::absolute(path);
    }
    BenchSetup setup = set_up(invocation, console);
    if (invocation.has("--dry-run")) {
        output.print([&] { return plan_document(request, budget); },
                     [&] { return plan_json(request, budget); });
        return ExitStatus::answered;
    }
    return run_into(open_run(run_request("tune", invocation), invocation, console),
                    std::move(setup), console, output);
}

}  // namespace
}  // namespace workload

std::vector<OptionGroup> workload_options() {
    OptionGroup where{"Where --workload runs"};
    for (const OptionGroup& group : bench_options()) {
        for (Option option : group.options) {
            if (!includes(workload::flags_from_bench, option.flag) || option.flag == "--timeout")
                continue;
            if (option.flag == "--nodes") option.help = "Else one node, or two if you hold two";
            if (option.flag == "--prefix")
                option = {"--prefix", "DIR", "The NVSHMEM to build against"};
            if (option.flag == "--program")
                option = {"--program", "FILE", "A benchmark that is already built"};
            where.options.push_back(std::move(option));
        }
    }
    return {
        {"The geometry of a transfer",
         {with_choices({"--workload", "CALL", "Tune our own benchmark's put, get or put-signal"},
                       all_names<workload::Call>()),
          {"--size", "LIST", "1MiB, 4K,1M, or 4K:32M to double; else 4K to 256M", true},
          {"--max-ctas", "N", "The most CTAs that the transfer may take"},
          {"--rotate", "", "Take the source from past the cache, as a get always does"}}},
        where};
}

ExitStatus run_workload(const Invocation& invocation, Console& console, const Output& output) {
    return invocation.has("--resume")
               ? workload::run_into(resume_run("tune", invocation), std::nullopt, console, output)
               : workload::start_run(invocation, console, output);
}

ExitStatus report_workload(const std::string& folder, const Output& output) {
    const Journal journal = Journal::read(folder);
    const auto record = workload::load_record(journal);
    if (!record)
        throw UserError("the run ended before it began; to go on:\n  " + resume_line(journal));
    return workload::print_report(workload::report_of(*record, journal.folder()), output);
}

}  // namespace shmemtune::tune
