#include "views/pasted_run_view.h"

#include <set>

#include "support/format.h"
#include "views/curves_view.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

/// A paste of several runs repeats its rank lines.
Table rank_table(std::vector<RankPlace> ranks) {
    std::ranges::stable_sort(ranks, {}, &RankPlace::pe);
    Table table{{"PE", "Local PE", "Host", "GPU", "Bus", "UUID"}};
    std::set<std::vector<std::string>> seen;
    for (const RankPlace& rank : ranks) {
        std::vector row{std::to_string(rank.pe),
                        number_or(rank.local_pe),
                        rank.host,
                        rank.gpu_name,
                        rank.bus_id,
                        rank.uuid};
        if (seen.insert(row).second) table.rows.push_back(std::move(row));
    }
    return without_empty_columns(std::move(table));
}

std::string sharing_of(const Fact<bool>& shares_gpu) {
    if (!shares_gpu.known())
        return "The output does not show whether each PE had a GPU of its own.";
    const std::string source = cited({shares_gpu.evidence()});
    if (!*shares_gpu) return formatted("The PEs shown each had a GPU of their own{}.", source);
    return formatted("PEs share a GPU{}. These numbers measure its memory, not an interconnect.",
                     source);
}

}  // namespace

Document pasted_run_document(const PastedRun& run) {
    const BenchmarkOutput& output = run.output;
    Document document;
    document.heading(1, "Benchmark results");
    if (has_error(output.findings)) {
        document.paragraph("The run is not valid. " + output.findings.front().message +
                           cited(output.findings.front().evidence));
    }
    if (run.shares_gpu.is(true)) document.paragraph(sharing_of(run.shares_gpu));
    if (!output.curves.empty()) document.table(headline_table(output.curves));
    std::vector<std::string> skipped;
    for (const SkippedTest& test : output.skipped) {
        skipped.push_back(formatted("{} was skipped: {}", test.test, test.reason));
    }
    document.list(std::move(skipped));

    document.heading(2, "Placement");
    document.paragraph(run.shares_gpu.is(true) ? "Shared GPU." : sharing_of(run.shares_gpu));
    if (!output.ranks.empty()) document.table(rank_table(output.ranks));

    add_curves(document, 2, output.curves);
    add_findings(document, output.findings);
    document.paragraph(formatted("Range assessment: {}", range_assessment));
    // Benchmark output says nothing of the node, so the advice must probe it.
    add_next_steps(document, "");
    return document;
}

Json ranks_json(const std::vector<RankPlace>& ranks) {
    const auto known = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    Json list = Json::array();
    for (const RankPlace& rank : ranks) {
        list.push_back({{"pe", rank.pe},
                        {"local_pe", json_of(rank.local_pe)},
                        {"host", known(rank.host)},
                        {"gpu", known(rank.gpu_name)},
                        {"bus", known(rank.bus_id)},
                        {"uuid", known(rank.uuid)}});
    }
    return list;
}

Json pasted_run_json(const PastedRun& run) {
    Json json = json_document("report");
    json["curves"] = curves_json(run.output.curves);
    json["ranks"] = ranks_json(run.output.ranks);
    json["shares_gpu"] = json_of(run.shares_gpu);
    json["skipped"] = Json::array();
    for (const SkippedTest& test : run.output.skipped) {
        json["skipped"].push_back({{"test", test.test}, {"reason", test.reason}});
    }
    json["range_assessment"] = range_assessment;
    json["findings"] = json_of(run.output.findings);
    return json;
}

}  // namespace shmemtune
