#include "measure/results/draft.h"

#include <cmath>

#include "measure/results/samples.h"
#include "support/format.h"
#include "support/parse_number.h"

namespace shmemtune::results {
namespace {

constexpr std::size_t most_findings = 200;
constexpr std::size_t most_citations = 20;
constexpr std::size_t longest_citation = 1000;

std::string metric_of(const Curve& curve) {
    if (icontains(curve.metric, "rate") || icontains(curve.unit, "MMPS") ||
        icontains(curve.unit, "ops")) {
        return "rate";
    }
    const bool is_bandwidth = icontains(curve.metric, "bw") ||
                              icontains(curve.metric, "bandwidth") || icontains(curve.unit, "B/s");
    if (is_bandwidth) return "bandwidth";
    return curve.higher_is_better ? "rate" : "latency";
}

/// Moves the labels that all of its points share to the curve.
void hoist_labels(Curve& curve) {
    for (const Labels first = curve.points.front().labels; const auto& label : first) {
        const auto has_it = [&](const Point& point) { return includes(point.labels, label); };
        if (!std::ranges::all_of(curve.points, has_it)) continue;
        curve.labels.insert(label);
        for (Point& point : curve.points) point.labels.erase(label.first);
    }
}

}  // namespace

void Draft::move_to(std::size_t number, std::string_view text) {
    number_ = number;
    text_ = text;
}

EvidenceRef Draft::here() const {
    return cite({file_, number_, std::string(text_.substr(0, longest_citation))});
}

void Draft::report(Finding finding) {
    if (finding.evidence.empty()) finding.evidence = {here()};
    const auto same = std::ranges::find_if(output.findings, [&](const Finding& other) {
        // Past the limit, a finding joins the first of its kind.
        return other.id == finding.id &&
               (other.message == finding.message || output.findings.size() >= most_findings);
    });
    if (same == output.findings.end()) return output.findings.push_back(std::move(finding));
    for (const EvidenceRef& evidence : finding.evidence) {
        if (same->evidence.size() < most_citations) same->evidence.push_back(evidence);
    }
}

void Draft::report_cut_row(EvidenceRef row) {
    report({"row-cut-off",
            Severity::warning,
            "A row is cut off, and was left out.",
            "If the run went on, give its whole output.",
            {row ? std::move(row) : here()}});
}

void Draft::report_unreadable_row() {
    report({"row-unreadable", Severity::warning, "A row does not fit its table, and was left out.",
            "Give the output as it was printed, with plain numbers such as 1024 and 0.5."});
}

bool Draft::accepts(std::size_t index, double value) {
    if (std::isfinite(value) && value > 0) return true;
    report(
        {"invalid-value", Severity::error,
         formatted("{} printed a value that is zero, negative or not finite.", curve(index).test),
         "The value was left out. Run the test again before you trust the others."});
    return false;
}

std::size_t Draft::add_curve(Curve added) {
    added.metric = metric_of(added);
    added.higher_is_better = added.metric != "latency";
    if (!added.evidence) added.evidence = here();
    output.curves.push_back(std::move(added));
    return output.curves.size() - 1;
}

void Draft::add_point(std::size_t index, Point point) {
    if (accepts(index, point.value)) curve(index).points.push_back(std::move(point));
}

BenchmarkOutput Draft::finish() && {
    for (Curve& each : output.curves) {
        if (each.points.empty()) {
            report({"empty-table",
                    Severity::warning,
                    formatted("A table of {} has no row that can be used.", each.test),
                    "If the run went on, give its whole output.",
                    {each.evidence}});
            continue;
        }
        hoist_labels(each);
        std::ranges::for_each(each.points, summarise_samples);
    }
    std::erase_if(output.curves, [](const Curve& each) { return each.points.empty(); });
    output.findings = merged(std::move(output.findings));
    return std::move(output);
}

std::optional<double> parse_number(std::string_view text) {
    return parse_whole<double>(text);
}

std::optional<std::int64_t> parse_size(std::string_view text) {
    return text.starts_with('-') ? std::nullopt : parse_whole<std::int64_t>(text);
}

std::optional<double> parse_spread(std::string_view text) {
    const auto value = parse_number(text);
    return value && std::isfinite(*value) && *value >= 0 ? value : std::nullopt;
}

}  // namespace shmemtune::results
