#include "measure/timeline/nsys_grouping.h"

#include <algorithm>

#include "support/error.h"
#include "support/format.h"

namespace shmemtune::timeline {
namespace {

constexpr std::string_view older_report_names =
    "gputrace cudaapitrace kernexectrace nvtxpptrace nvtxgpuproj cudaapisum apigpusum gpukernsum "
    "gpumemtimesum gpusum nvtxppsum nvtxsum nvtx_pushpop_sum";

struct Group {
    std::string trace;
    std::map<Report, ReportRows> reports;

    [[nodiscard]] bool has_gpu_work() const {
        return std::ranges::any_of(reports, [](const auto& entry) {
            return !entry.second.gpu.empty() ||
                   (!entry.second.totals.empty() && entry.first != Report::range_sum);
        });
    }

    [[nodiscard]] bool complements(const Group& other) const {
        return std::ranges::none_of(
            reports, [&](const auto& entry) { return other.reports.contains(entry.first); });
    }
};

std::string numbers_in(std::string text) {
    std::ranges::replace_if(text, [](char c) { return !is_digit(c); }, ' ');
    return join(words(text), " ");
}

/// A report that a trace has already begins another rank, as in files joined by `cat`.
std::vector<Group> group_by_trace(std::vector<SourcedRows> tables) {
    std::vector<Group> groups;
    std::map<std::string, std::vector<std::size_t>> by_trace;
    for (SourcedRows& table : tables) {
        std::vector<std::size_t>& own = by_trace[table.trace];
        const Report report = table.rows.report;
        auto open = std::ranges::find_if(
            own, [&](std::size_t group) { return !groups[group].reports.contains(report); });
        if (open == own.end()) {
            // Several of nsys's summaries of ranges share one heading.
            if (report == Report::range_sum && !own.empty()) continue;
            groups.push_back(
                {own.empty() ? table.trace : formatted("{}#{}", table.trace, own.size() + 1)});
            open = own.insert(own.end(), groups.size() - 1);
        }
        groups[*open].reports.emplace(report, std::move(table.rows));
    }
    return groups;
}

/// Joins files that were named by hand, such as gpu0.csv and api0.csv.
void join_complements(std::vector<Group>& groups) {
    const bool one_rank = std::ranges::count_if(groups, &Group::has_gpu_work) == 1;
    std::map<std::string, std::vector<Group*>> by_numbers;
    for (Group& group : groups) by_numbers[numbers_in(group.trace)].push_back(&group);
    for (Group& group : groups) {
        std::vector<Group*> fitting = by_numbers[numbers_in(group.trace)];
        if (one_rank && numbers_in(group.trace).empty()) {
            fitting = {&*std::ranges::find_if(groups, &Group::has_gpu_work)};
        }
        std::erase_if(fitting, [&](const Group* other) {
            return other == &group || !other->has_gpu_work() || !other->complements(group);
        });
        if (fitting.size() == 1) fitting.front()->reports.merge(group.reports);
    }
}

/// Without the folders that all have in common.
void shorten_names(std::vector<RankTrace>& ranks) {
    std::string common = ranks.front().name;
    for (const RankTrace& rank : ranks) {
        common.erase(std::ranges::mismatch(common, rank.name).in1, common.end());
    }
    for (RankTrace& rank : ranks) {
        rank.name = std::string(trim(rank.name.substr(common.rfind('/') + 1), "/ "));
        if (rank.name.empty()) rank.name = "trace";
    }
}

}  // namespace

std::string trace_stem(std::string_view path) {
    const std::size_t base = path.rfind('/') + 1;
    std::string_view name = path.substr(base);
    if (const std::size_t dot = name.rfind('.'); dot != std::string_view::npos &&
                                                 dot + 1 < name.size() &&
                                                 std::ranges::none_of(name.substr(dot), is_digit)) {
        name = name.substr(0, dot);
    }
    std::vector<std::string_view> reports = all_names<Report>();
    std::ranges::copy(words(older_report_names), std::back_inserter(reports));
    std::string stem(name);
    for (const std::string_view report : reports) {
        if (const std::size_t at = lower(stem).find(report); at != std::string::npos) {
            stem.erase(at, report.size());
            break;
        }
    }
    return formatted("{}{}", path.substr(0, base), trim(stem, "_-. "));
}

Traces group_into_ranks(std::vector<SourcedRows> tables) {
    std::vector<Group> groups = group_by_trace(std::move(tables));
    join_complements(groups);
    Traces traces;
    Citations left_out;
    for (Group& group : groups) {
        if (group.has_gpu_work()) {
            traces.ranks.push_back(assemble_rank(group.trace, std::move(group.reports)));
            continue;
        }
        for (const auto& [report, rows] : group.reports) {
            left_out.push_back(cite({rows.file, 0, std::string(name_of(report))}));
        }
    }
    if (traces.ranks.empty()) {
        throw UserError(
            "the reports hold no GPU work with names and times. Add the whole output of `nsys "
            "stats --report cuda_gpu_trace --format csv --output . FILE.nsys-rep`");
    }
    if (!left_out.empty()) {
        traces.findings.push_back(
            {.id = "timeline-report-unmatched",
             .severity = Severity::warning,
             .message = "Reports of the host were left out: no report of the GPU has their stem.",
             .fix = "Name a rank's files as nsys does: `rank0_cuda_gpu_trace.csv`, "
                    "`rank0_cuda_api_trace.csv`.",
             .evidence = left_out});
    }
    shorten_names(traces.ranks);
    std::ranges::stable_sort(traces.ranks, natural_less, &RankTrace::name);
    return traces;
}

}  // namespace shmemtune::timeline
