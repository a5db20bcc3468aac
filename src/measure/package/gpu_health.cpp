#include "measure/package/gpu_health.h"

#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

struct Throttle {
    int bit;              ///< In NVML's mask of reasons.
    const char* counter;  ///< Of the microseconds spent so.
    const char* title;
};

constexpr std::array<Throttle, 5> throttles{{{0x4, "sw_power_cap", "its power cap"},
                                             {0x8, "", "a hardware slowdown"},
                                             {0x20, "sw_thermal_slowdown", "heat"},
                                             {0x40, "hw_thermal_slowdown", "severe heat"},
                                             {0x80, "hw_power_brake_slowdown", "the power brake"}}};

std::optional<int> reasons_in(const GpuState& state) {
    const std::string mask = field_of(state, "clocks_throttle_reasons.active");
    return mask.starts_with("0x") ? parse_count(mask.substr(2), 16) : std::nullopt;
}

}  // namespace

std::string field_of(const GpuState& state, const std::string& name) {
    const auto found = state.find(name);
    return found == state.end() ? "" : found->second;
}

std::optional<std::vector<std::string>> GpuHealth::throttling() const {
    if (!reasons_in(before)) return std::nullopt;
    std::vector<std::string> causes;
    for (const Throttle& throttle : throttles) {
        const std::string counter = formatted("clocks_event_reasons_counters.{}", throttle.counter);
        const auto start = leading_number(field_of(before, counter));
        const bool counted = start && leading_number(field_of(after, counter)) > start;
        if (counted || ((*reasons_in(before) | reasons_in(after).value_or(0)) & throttle.bit) != 0)
            causes.emplace_back(throttle.title);
    }
    // An idle GPU before the runs says nothing of them.
    if (causes.empty() && !reasons_in(after)) return std::nullopt;
    return causes;
}

std::vector<GpuHealth> gpu_health(const StageAssessment& stage) {
    const bool named = !stage.ranks.empty() && !stage.ranks.front().uuid.empty();
    std::vector<GpuHealth> gpus;
    for (const RankReport& report : stage.reports) {
        const auto closing =
            std::ranges::find(stage.closing_reports, report.rank, &RankReport::rank);
        for (std::size_t i = 0; i < report.gpus.size(); ++i) {
            if (named && std::ranges::count(stage.ranks, field_of(report.gpus[i], "uuid"),
                                            &RankPlace::uuid) == 0)
                continue;
            const bool closed = closing != stage.closing_reports.end() && i < closing->gpus.size();
            gpus.push_back({report.host, report.gpus[i], closed ? closing->gpus[i] : GpuState()});
        }
    }
    return gpus;
}

Findings gpu_findings(const StageAssessment& stage) {
    Findings findings;
    for (const GpuHealth& gpu : gpu_health(stage)) {
        const std::string name = formatted("In {}, GPU {} of {}", stage.stage->name,
                                           field_of(gpu.before, "index"), gpu.host);
        const Citations evidence{
            cite({Package::path_of(*stage.stage, stage.stage->steps.front()) + ".stdout"})};
        if (const auto causes = gpu.throttling(); causes && !causes->empty()) {
            findings.push_back(
                {"gpu-throttled", Severity::warning,
                 formatted("{} had its clocks held down by {}.", name, list_of(*causes)),
                 "Its figures may be low.", evidence});
        }
        const auto limit = leading_number(field_of(gpu.before, "power.limit"));
        const auto usual = leading_number(field_of(gpu.before, "power.default_limit"));
        if (limit && usual && *limit < *usual) {
            findings.push_back({"power-limit-lowered", Severity::note,
                                formatted("{} is limited to {:g} W, below its default of {:g} W.",
                                          name, *limit, *usual),
                                "", evidence});
        }
    }
    return findings;
}

}  // namespace shmemtune
