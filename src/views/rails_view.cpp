#include "views/rails_view.h"

#include "support/format.h"
#include "views/prose.h"

namespace shmemtune {

void add_rails_summary(Document& document, const Assessment& assessment) {
    if (assessment.rails.empty()) return;
    std::vector<std::string> slow;
    for (const Finding& finding : assessment.findings) {
        if (contains(finding.id, "rail") && finding.severity == Severity::error)
            slow.push_back(finding.message);
    }
    const auto figure = [](const std::optional<double>& value) {
        return value ? formatted("{:.1f}", *value) : "no result";
    };
    const auto end_of = [](const RailEnd& end) {
        return formatted("GPU {}, {}", end.gpu, end.port.text());
    };
    const bool several = assessment.rails.size() > 1;
    Table table{
        {"Rail", "Sender", "Receiver", "Alone, GB/s", "Together, GB/s", "Link's ceiling, GB/s"}};
    for (const RailResult& result : assessment.rails) {
        const auto rate = std::min(result.rail[0].rate_gbps, result.rail[1].rate_gbps);
        table.rows.push_back({std::to_string(table.rows.size()), end_of(result.rail[0]),
                              end_of(result.rail[1]), figure(result.alone),
                              several ? figure(result.together) : "",
                              rate ? formatted("{:.1f}", *rate / 8) : ""});
    }
    if (slow.empty() && several && assessment.validity == Validity::valid)
        document.paragraph("No rail is slower than the others by more than 15%.");
    document.list(std::move(slow));
    document.table(without_empty_columns(std::move(table)));
}

void add_rail_counters(Document& document, const std::vector<RailResult>& rails) {
    if (rails.empty()) return;
    Table table{{"Rail", "Host, port and counter", "Kind", "Alone", "Together"}};
    for (const RailResult& rail : rails) {
        std::map<std::string, std::pair<std::int64_t, std::int64_t>> rises;
        for (const auto& [name, rise] : rail.counters_alone) rises[name].first = rise;
        for (const auto& [name, rise] : rail.counters_together) rises[name].second = rise;
        for (const auto& [name, rise] : rises) {
            table.rows.push_back({std::to_string(&rail - rails.data()), name,
                                  std::string(counter_kind(words(name).back())),
                                  formatted("+{}", rise.first), formatted("+{}", rise.second)});
        }
    }
    document.heading(2, "Results: the ports' counters");
    document.paragraph(!table.rows.empty()
                           ? "These rose during the runs. They count other jobs' traffic too."
                       : std::ranges::any_of(rails, &RailResult::has_counters)
                           ? "No pause, congestion or retransmit counter rose."
                           : "The counters could not be read.");
    document.table(std::move(table));
}

}  // namespace shmemtune
