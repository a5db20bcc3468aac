#include <ostream>
#include <thread>

#include "advice/nics/local_rank.h"
#include "cli/job_options.h"
#include "evidence/probe/privacy.h"
#include "evidence/probe/probe.h"
#include "evidence/snapshot/snapshot.h"
#include "measure/package/rank_report.h"

namespace shmemtune {
namespace {

RankReport identify(const Variables& environment) {
    RankReport report{.host = value_of(environment, "SLURMD_NODENAME")};
    if (report.host.empty())
        report.host = trim(FileTree().read("/proc/sys/kernel/hostname").value_or("unknown"));
    for (const char* name : rank_variable_names) {
        if (!environment.contains(name)) continue;
        report.rank = parse_count(value_of(environment, name)).value_or(0);
        break;
    }
    const auto is_set = [&](const LauncherVariables& launcher) {
        return environment.contains(launcher.rank_variable);
    };
    if (std::ranges::any_of(launchers, is_set)) report.local_rank = local_rank(environment).rank;
    return report;
}

std::optional<int> gpu_of(const RankReport& report, const Invocation& invocation,
                          const Variables& environment) {
    std::size_t visible = report.gpus.size();
    if (environment.contains("CUDA_VISIBLE_DEVICES"))
        visible =
            std::min(visible, words(value_of(environment, "CUDA_VISIBLE_DEVICES"), ", ").size());
    const std::vector<int> stated = read_gpus(invocation);
    if (visible == 0) return std::nullopt;
    return stated.empty() ? report.local_rank % static_cast<int>(visible)
                          : stated[report.local_rank % stated.size()];
}

std::string snapshot_of(const std::string& host, const Invocation& invocation, Console& console) {
    const auto root = invocation.value("--root");
    Captures captures = probe({.root = root, .prefix = invocation.value("--prefix")},
                              console.environment, console.runner);
    drop_unlisted_variables(captures);
    for (Capture& capture : captures) capture.host = host;
    return write_snapshot(captures);
}

ExitStatus run_rank_report(const Invocation& invocation, Console& console) {
    RankReport report = identify(console.environment);
    report.gpus = query_gpus(console.runner);
    report.gpu = gpu_of(report, invocation, console.environment);
    if (report.local_rank != 0) {
        report.gpus.clear();
    } else if (invocation.has("--snapshot")) {
        report.snapshot = snapshot_of(report.host, invocation, console);
    } else if (invocation.has("--counters")) {
        report.counters =
            read_port_counters(invocation.value("--root").value_or("/"), console.runner);
    }
    for (const std::string& line : report_lines(report)) {
        console.out << line + "\n" << std::flush;
        // Hydra forwards whatever it has read, so a full pipe would mix two nodes inside a line.
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return ExitStatus::answered;
}

}  // namespace

Command rank_report_command() {
    const OptionGroup options{"Report",
                              {{"--snapshot", "", "Add the node's snapshot"},
                               {"--counters", "", "Add the ports' counters"},
                               {"--prefix", "DIR", "The NVSHMEM to describe"},
                               {"--gpus", "LIST", "The GPU of each local rank"},
                               {"--root", "DIR", "Read sysfs and procfs under this folder"}}};
    return {.name = "rank-report",
            .summary = "Under a launcher, say where this rank runs. `bench` starts it",
            .groups = {options},
            .run = run_rank_report,
            .is_hidden = true};
}

}  // namespace shmemtune
