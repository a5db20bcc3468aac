#include "experiment/workload/batch.h"

#include <set>

#include "measure/catalogue/run_spec.h"
#include "measure/package/step_check.h"
#include "measure/results/pasted_run.h"
#include "stats/quantile.h"
#include "support/format.h"

namespace shmemtune::tune::workload {
namespace {

std::string test_name(Call call, const Batch& batch, std::size_t index) {
    const Path route = batch.readings[index].shape.route;
    return formatted("{}{}_bw@{}", route == Path::copy_engine ? "memcpy" : benchmark_word(call),
                     route == Path::staged ? "_staged" : "", index);
}

/// By test. The shared reader keeps only so many errors, and here each one bars a candidate.
Labels errors_by_test(const std::string& output) {
    Labels errors;
    for (const std::string_view line : split(output, '\n')) {
        const auto rest = text_after(line, "shmemtune-bench error test=");
        if (!rest) continue;
        const std::string_view reason = text_after(*rest, "reason=").value_or("");
        errors.emplace(first_word(*rest), trim(reason.substr(0, reason.find(", scope="))));
    }
    return errors;
}

Machine machine_of(const BenchmarkOutput& output) {
    std::set<std::string> hosts;
    for (const RankPlace& rank : output.ranks) hosts.insert(rank.host);
    return {std::ranges::min(output.ranks, {}, &RankPlace::pe).gpu_name,
            value_of(output.facts, "nvshmem"),
            parse_count(value_of(output.facts, "sms")).value_or(0),
            parse_count(value_of(output.facts, "l2-bytes")).value_or(0),
            static_cast<int>(output.ranks.size()),
            static_cast<int>(hosts.size()),
            value_of(output.facts, "mapped") == "yes",
            ranks_share_gpu(output.ranks).is(true),
            value_of(output.facts, "tma-obstacle")};
}

class BatchReader {
public:
    BatchReader(Call call, const Placement& placement, const LaunchResult& result, Batch& batch)
        : call_(call),
          placement_(placement),
          result_(result),
          batch_(batch),
          check_(check_step(batch.name, result)),
          errors_(errors_by_test(result.out)) {}

    std::optional<Machine> read() {
        batch_.seconds = result_.seconds;
        batch_.problem = problem();
        if (!batch_.problem.empty()) return std::nullopt;
        const Machine machine = machine_of(check_.output);
        for (Reading& reading : batch_.readings) {
            if (std::exchange(reading.shape.per_sm, false)) reading.shape.ctas *= machine.sms;
        }
        for (std::size_t i = 0; i < batch_.readings.size(); ++i) {
            const std::string test = test_name(call_, batch_, i);
            const bool is_last = test == fact("begun");
            is_last&& was_cut() ? blame(test, batch_.readings[i]) : take(test, batch_.readings[i]);
            if (is_last) break;
        }
        return machine;
    }

private:
    [[nodiscard]] std::string fact(std::string_view name) const {
        return value_of(check_.output.facts, name);
    }

    [[nodiscard]] bool was_cut() const { return fact("begun") != fact("ended"); }

    [[nodiscard]] std::string first_error() const {
        const Findings& findings = check_.verdict.findings;
        const auto found = std::ranges::find(findings, Severity::error, &Finding::severity);
        return found == findings.end() ? "" : std::string(trim(found->message + " " + found->fix));
    }

    [[nodiscard]] std::string problem() const {
        const BenchmarkOutput& output = check_.output;
        const bool has_begun = !fact("begun").empty();
        const Verdict ranks =
            check_ranks(batch_.name, {.launch = {.placement = placement_}}, output, {});
        if (!ranks.findings.empty() && (has_begun || std::ssize(output.ranks) == placement_.pes()))
            return std::string(trim(ranks.findings[0].message + " " + ranks.findings[0].fix));
        if (!output.ranks.empty() && fact("format") == "1" && fact("sms").empty()) {
            return formatted(
                "{} ran a benchmark that an earlier shmemtune built. Drop `--program`.",
                batch_.name);
        }
        const bool all_done = std::ssize(output.finished_pes) == placement_.pes();
        if (has_begun && (was_cut() || (all_done && (result_.status == 0 || !errors_.empty()))))
            return "";
        return first_error().empty()
                   ? formatted("{} ended without the benchmark's whole output.", batch_.name)
                   : first_error();
    }

    /// The launch ended while this one ran.
    void blame(const std::string& test, Reading& reading) const {
        const bool has_error = errors_.contains(test);
        const bool is_late = result_.status == CommandResult::timed_out && !has_error;
        reading.fate = is_late ? Fate::unclear : Fate::crashed;
        reading.reason = has_error ? errors_.at(test)
                         : is_late
                             ? "the launch reached its time limit in it"
                             : formatted("the launch ended in it, with status {}", result_.status);
    }

    void take(const std::string& test, Reading& reading) const {
        std::vector<double> pairs;
        for (const Curve& curve : check_.output.curves) {
            if (curve.test == test && !curve.points.empty())
                pairs.push_back(median_value(curve.points.front().samples));
        }
        const auto skip = std::ranges::find(check_.output.skipped, test, &SkippedTest::test);
        if (errors_.contains(test)) {
            reading.fate = Fate::failed;
            reading.reason = errors_.at(test);
        } else if (skip != check_.output.skipped.end()) {
            reading.fate = reading.shape == baseline ? Fate::failed : Fate::skipped;
            reading.reason = skip->reason;
        } else if (std::ssize(pairs) == placement_.pes() / 2) {
            reading.fate = Fate::measured;
            reading.speed = std::ranges::min(pairs);
        } else {
            reading.fate = Fate::unclear;
            reading.reason = "it printed no result";
        }
    }

    Call call_;
    Placement placement_;
    const LaunchResult& result_;
    Batch& batch_;
    StepCheck check_;
    Labels errors_;
};

}  // namespace

std::string benchmark_word(Call call) {
    return join(split(name_of(call), '-'), "_");
}

CommandLine batch_arguments(const Request& request, const Batch& batch) {
    constexpr std::size_t in_an_argument = 25;
    // One iteration is enough where it fills a repetition, so slow candidates cost little.
    CommandLine arguments{formatted("repetitions={}", repetitions), "least-iterations=1"};
    if (request.rotates) arguments.emplace_back("rotate=1");
    if (request.call == Call::get) arguments.emplace_back("pull=1");
    for (std::size_t i = 0; i < std::min(batch.readings.size(), most_in_a_launch); ++i) {
        const Shape& shape = batch.readings[i].shape;
        std::string& text =
            i % in_an_argument == 0 ? arguments.emplace_back() : arguments.back().append(" ");
        text += formatted("{} sizes={}", test_name(request.call, batch, i), batch.readings[i].size);
        if (shape.route == Path::copy_engine) continue;
        text += formatted(" scopes={} ctas={}{} threads={}", name_of(shape.scope), shape.ctas,
                          shape.per_sm ? "sm" : "", shape.threads);
    }
    return arguments;
}

std::optional<Machine> read_batch(Call call, const Placement& placement, const LaunchResult& result,
                                  Batch& batch) {
    return BatchReader(call, placement, result, batch).read();
}

}  // namespace shmemtune::tune::workload
