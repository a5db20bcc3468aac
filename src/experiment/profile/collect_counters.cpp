#include "experiment/profile/collect_counters.h"

#include <filesystem>

#include "measure/profile/ncu_messages.h"
#include "measure/profile/profile_files.h"
#include "measure/profile/program_place.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/process.h"
#include "support/text.h"

namespace shmemtune {
namespace {

bool costs_no_pass(const std::string& metric) {
    return metric.starts_with("launch__") || metric.starts_with("device__") ||
           metric.starts_with("profiler__");
}

Finding timeout_failure(std::chrono::seconds limit) {
    return {
        "profile-timed-out", Severity::error,
        formatted("The program had not ended after {} s under Nsight Compute, which runs "
                  "kernels one at a time. A kernel that waits for another of its process, or "
                  "for one of a second profiled process, then never ends. If ranks share a GPU, "
                  "the profiled one also starves the others while it spins in a barrier.",
                  limit.count()),
        formatted("Name only kernels that can end alone with `--kernel`. If a script starts "
                  "the ranks, put `\"${{{}:-env}}\"` before its program, so that one is "
                  "profiled. If they share a GPU, start the launcher from a script without it. "
                  "If it is only slow, lower `--max-launches` or raise `--timeout`.",
                  profile_hook)};
}

class CounterCollector {
public:
    CounterCollector(ArmRunner& runner, const Arm& arm, std::chrono::seconds limit)
        : runner_(runner), arm_(arm), limit_(limit) {}

    void collect(const CounterRequest& request) {
        std::error_code ignored;
        std::filesystem::remove(request.csv, ignored);
        Arm wrapped = arm_;
        wrapped.command = under_ncu(arm_.command, request, arm_.folder, arm_.environment);
        const ArmOutput output = runner_.run(wrapped, "profile", limit_);
        ++result.program_launches;
        std::filesystem::remove(request.csv + ".started", ignored);
        std::filesystem::remove(request.csv + ".sh", ignored);
        const std::string log = FileTree().read(request.csv).value_or("");
        if (contains(output.text, second_pass_refused) || contains(log, second_pass_refused))
            return collect_halves(request);

        std::optional<Finding> failure = read(request, output, log);
        if (!failure) return;
        failure->evidence = {cite({output.log})};
        if (!log.empty()) failure->evidence.push_back(cite({request.csv}));
        result.failure = std::move(failure);
    }

    CollectedCounters result;

private:
    /// One rank cannot be started again alone, so the whole job is, with fewer metrics.
    void collect_halves(const CounterRequest& request) {
        std::vector<std::string> free;
        std::vector<std::string> counted;
        for (const std::string& metric : request.metrics)
            (costs_no_pass(metric) ? free : counted).push_back(metric);
        if (counted.size() <= 1) {
            result.refused.insert(result.refused.end(), counted.begin(), counted.end());
            return;
        }
        const auto middle = counted.begin() + std::ssize(counted) / 2;
        for (const bool is_first : {true, false}) {
            CounterRequest half = request;
            half.metrics = free;
            half.metrics.insert(half.metrics.end(), is_first ? counted.begin() : middle,
                                is_first ? middle : counted.end());
            half.csv =
                std::filesystem::path(request.csv).replace_extension(is_first ? "a.csv" : "b.csv");
            if (!result.failure) collect(half);
        }
    }

    std::optional<Finding> read(const CounterRequest& request, const ArmOutput& output,
                                const std::string& log) {
        if (output.timed_out) return timeout_failure(limit_);
        const bool has_table = contains(log, "\"Kernel Name\"");
        if (output.status != 0 || !has_table) return explain(request, output, log);
        try {
            merge_counters(result.profile, load_counters(request.csv));
        } catch (const InputError& error) {
            return Finding{"profile-unreadable", Severity::error, sentence(error.what()),
                           "Check that the disk has room, and run again."};
        }
        result.files.push_back(request.csv);
        return std::nullopt;
    }

    [[nodiscard]] Finding explain(const CounterRequest& request, const ArmOutput& output,
                                  const std::string& log) const {
        if (auto known = known_ncu_failure(log + output.text)) return *known;
        if (log.empty() && output.status == CommandResult::not_found &&
            runnable_file(request.ncu, arm_.folder, arm_.environment).empty()) {
            return {"ncu-missing", Severity::error, formatted("`{}` is not found.", request.ncu),
                    "Put Nsight Compute, which comes with the CUDA toolkit, on PATH."};
        }
        if (output.status != 0) {
            const std::string error = first_ncu_error(log + output.text);
            return {"program-failed", Severity::error,
                    formatted("The program {} under Nsight Compute.{}{}", output.failure(),
                              error.empty() ? "" : " That said: ", error),
                    "Read the log, and check that the command ends well by itself. `shmemtune "
                    "doctor LOG` names NVSHMEM's failures."};
        }
        if (log.empty()) {
            return {"rank-not-profiled", Severity::error,
                    formatted("The job ended, and rank {} left no counters.", request.rank),
                    "Check that the job has that rank, and give `--out` a folder that its node "
                    "shares with this one."};
        }
        return {"no-kernels", Severity::error,
                request.kernels.empty()
                    ? "The program launched no kernel but those of NVSHMEM and NCCL."
                    : formatted("The program launched no kernel named {}.",
                                list_of(request.kernels, "or")),
                "Check the name, the rank and the launches skipped. For a program that only calls "
                "the libraries, take a timeline with Nsight Systems."};
    }

    ArmRunner& runner_;
    const Arm& arm_;
    std::chrono::seconds limit_;
};

}  // namespace

CollectedCounters collect_counters(ArmRunner& runner, const Arm& arm, const CounterRequest& request,
                                   std::chrono::seconds limit) {
    CounterCollector collector(runner, arm, limit);
    collector.collect(request);
    CollectedCounters& result = collector.result;
    if (!result.failure && result.files.empty()) {
        result.failure = {"needs-several-passes", Severity::error,
                          formatted("One pass cannot collect {}, and one rank cannot run twice.",
                                    list_of(result.refused)),
                          "Choose a metric that one pass collects, or profile one process alone."};
    }
    return std::move(result);
}

}  // namespace shmemtune
