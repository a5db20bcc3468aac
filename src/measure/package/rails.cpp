#include "measure/package/rails.h"

#include "measure/package/step_check.h"
#include "support/add_once.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

using Counters = std::map<std::string, std::int64_t>;

/// Well past the spread of repeated runs, and well short of a link at half its width.
constexpr double slow_share = 0.85;

std::optional<double> bandwidth_of(const RunAssessment& run, std::size_t pe) {
    for (const Curve& curve : run.curves) {
        const auto label = curve.labels.find("pe");
        if ((label == curve.labels.end() ? "0" : label->second) == std::to_string(pe) &&
            !curve.points.empty())
            return curve.points.back().value;
    }
    return std::nullopt;
}

/// A step that reads the counters stands before and after each run.
Counters rises_during(const Package& package, const Stage& stage, const RunAssessment& measured,
                      RailResult& result) {
    const Step& run = *measured.steps.front();
    const std::int64_t least_bytes =
        measured.curves.empty() ? 0 : measured.curves.front().points.back().size;
    const auto reports_of = [&](std::ptrdiff_t offset) {
        const std::ptrdiff_t index = &run - stage.steps.data() + offset;
        const LaunchResult* launch = index >= 0 && index < std::ssize(stage.steps)
                                         ? package.result_of(stage, stage.steps[index])
                                         : nullptr;
        return launch ? read_rank_reports(launch->out) : std::vector<RankReport>();
    };
    auto before = reports_of(-1);
    Counters rises;
    for (RankReport& after : reports_of(1)) {
        const auto earlier = std::ranges::find(before, after.rank, &RankReport::rank);
        if (earlier == before.end() || after.rank >= std::ssize(result.rail)) continue;
        const std::string port = result.rail[after.rank].port.text();
        for (const auto& [name, value] : after.counters[port]) {
            if (!earlier->counters[port].contains(name)) continue;
            if (name == sent_words_counter) {
                result.port_was_idle |=
                    after.rank == 0 && 4 * (value - earlier->counters[port][name]) < least_bytes;
                continue;
            }
            result.has_counters = true;
            if (const auto rise = value - earlier->counters[port][name]; rise > 0)
                rises[formatted("{} {} {}", after.host, port, name)] = rise;
        }
    }
    return rises;
}

/// The upper median of the other rails, so that a slow half cannot hide itself.
std::optional<double> usual_beside(const std::vector<RailResult>& rails, const RailResult& own,
                                   std::optional<double> RailResult::* figure) {
    std::vector<double> others;
    for (const RailResult& rail : rails) {
        if (&rail != &own && rail.*figure) others.push_back(*(rail.*figure));
    }
    std::ranges::sort(others);
    return others.empty() ? std::nullopt : std::optional(others[others.size() / 2]);
}

std::string what_rose(const RailResult& rail, const Counters& counters) {
    std::vector<std::string> kinds;
    for (const auto& [name, rise] : counters) {
        const std::string kind(counter_kind(words(name).back()));
        add_once(kinds, kind);
    }
    if (!rail.has_counters) return "Its ports' counters could not be read.";
    return kinds.empty() ? "None of its ports' counters rose."
                         : formatted("Its {} counters rose.", list_of(kinds));
}

}  // namespace

std::string rail_run(std::size_t rail) {
    return formatted("rail-{}", rail);
}

Verdict check_rail_route(const std::string& step_path, const BenchmarkOutput& output) {
    Verdict verdict;
    if (const auto mapped = output.facts.find("mapped");
        mapped == output.facts.end() || mapped->second != "no") {
        verdict.add(Validity::invalid,
                    finding_about(step_path, "not-over-nics", Severity::error,
                                  "reached its peer's memory directly, so it timed no NIC."));
    }
    return verdict;
}

std::vector<RailResult> assess_rails(const Package& package, const StageAssessment& stage) {
    std::vector<RailResult> results;
    for (const Rail& rail : package.plan.rails) {
        const std::size_t index = results.size();
        RailResult& result = results.emplace_back(RailResult{rail});
        for (const RunAssessment& run : stage.runs) {
            if (run.name == rail_run(index)) {
                result.alone = bandwidth_of(run, 0);
                result.counters_alone = rises_during(package, *stage.stage, run, result);
            } else if (run.name == all_rails_run) {
                result.together = bandwidth_of(run, index);
                result.counters_together = rises_during(package, *stage.stage, run, result);
            }
        }
        if (result.port_was_idle) result.alone = result.together = std::nullopt;
    }
    return results;
}

Findings rail_findings(const std::vector<RailResult>& rails) {
    Findings findings;
    for (const RailResult& rail : rails) {
        const std::string name = formatted(
            "Rail {} (GPU {} on {}, to GPU {} on {})", &rail - rails.data(), rail.rail[0].gpu,
            rail.rail[0].port.text(), rail.rail[1].gpu, rail.rail[1].port.text());
        const auto alone = usual_beside(rails, rail, &RailResult::alone);
        const auto together = usual_beside(rails, rail, &RailResult::together);
        if (rail.port_was_idle) {
            findings.push_back(
                {"rail-not-used", Severity::error,
                 name + " has no result: its port's counter shows that the data left by another.",
                 "Look for a setting or a wrapper that overrides NVSHMEM_HCA_LIST."});
        } else if (rail.alone && alone && *rail.alone < slow_share * *alone) {
            findings.push_back(
                {"slow-rail", Severity::error,
                 formatted("{} moves {:.1f} GB/s alone, where the others move {:.1f}. {}", name,
                           *rail.alone, *alone, what_rose(rail, rail.counters_alone)),
                 "Compare its ports' rates, its NICs' PCIe links, and its cables with the "
                 "others'."});
        } else if (rail.together && together && *rail.together < slow_share * *together) {
            findings.push_back(
                {"slow-rail-under-load", Severity::error,
                 formatted(
                     "{} moves {:.1f} GB/s with all rails busy, where the others move {:.1f}. {}",
                     name, *rail.together, *together, what_rose(rail, rail.counters_together)),
                 "Look for a port, a PCIe link or a switch uplink that it shares."});
        }
    }
    double sum_alone = 0;
    double sum_together = 0;
    for (const RailResult& rail : rails) {
        if (!rail.alone || !rail.together) return findings;
        sum_alone += *rail.alone;
        sum_together += *rail.together;
    }
    if (sum_together < slow_share * sum_alone) {
        findings.push_back(
            {"rails-contend", Severity::warning,
             formatted("Together the rails move {:.1f} GB/s, and one by one they add up to {:.1f}.",
                       sum_together, sum_alone),
             "They share something: a port, a PCIe switch, or the fabric's uplinks."});
    }
    return findings;
}

}  // namespace shmemtune
