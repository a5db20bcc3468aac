#include "experiment/workload/choice.h"
#include "experiment/workload/grid.h"
#include "support/format.h"
#include "support/phrases.h"
#include "views/workload_view.h"

namespace shmemtune::tune::workload {
namespace {

/// The survey, two that refine it, the control, and the least confirmation.
int usual_launches(const Request& request) {
    return (request.own_policy.empty() ? 4 : 3) + least_rounds(request.sizes.size());
}

int expected_launches(const Request& request, const Budget& budget) {
    return std::min(usual_launches(request), budget.launches.value_or(usual_launches(request)));
}

std::string cost_of_plan(const Request& request, const Budget& budget) {
    const int launches = expected_launches(request, budget);
    const int rounds = least_rounds(request.sizes.size());
    if (launches <= least_rounds(1)) {
        return formatted("A budget of {} can search, but confirms nothing: that takes {} launches.",
                         launches, least_rounds(1) + 1);
    }
    if (launches < usual_launches(request)) {
        return formatted("The budget of {} launches is under the usual {}, so {}.", launches,
                         usual_launches(request),
                         launches > rounds ? "the search is coarser"
                                           : "only the largest size with a lead is confirmed");
    }
    if (!request.own_policy.empty()) {
        return formatted(
            "It takes {} launches: 3 search and {} confirm. A close result takes more.", launches,
            rounds);
    }
    return formatted(
        "It takes {} launches: 3 search, 1 checks what the TMA policy costs, and {} confirm. A "
        "close result takes more, and a policy that slows plain calls doubles the confirmation.",
        launches, rounds);
}

}  // namespace

Document plan_document(const Request& request, const Budget& budget) {
    Document document;
    document.set_title("Plan of the tuning");
    document.paragraph(formatted(
        "Nothing was run. This would tune {} at {}. {} The first run builds the benchmark, in "
        "about 20 s.",
        name_of(request.call), count_of(request.sizes.size(), "size"),
        cost_of_plan(request, budget)));
    Table table{{"Size", "Plain", "Staged", "CTAs"}};
    for (const std::int64_t size : request.sizes) {
        const std::vector<Shape> shapes = survey_shapes(request, size);
        std::vector<std::string> counts;
        for (const bool per_sm : {false, true}) {
            for (const Shape& shape : shapes) {
                const std::string count = formatted("{}{}", shape.ctas, per_sm ? "sm" : "");
                if (shape.per_sm == per_sm && !includes(counts, count)) counts.push_back(count);
            }
        }
        table.rows.push_back(
            {size_text(size),
             std::to_string(std::ranges::count(shapes, Path::plain, &Shape::route)),
             std::to_string(std::ranges::count(shapes, Path::staged, &Shape::route)),
             join(counts, ", ")});
    }
    document.heading(2, "The candidates of the first launch");
    document.table(std::move(table));
    document.paragraph(formatted(
        "The baseline is {}. Later launches try 64 to 1024 threads, each scope, and the counts of "
        "CTAs in between{}.",
        describe(baseline),
        request.max_ctas ? formatted("; none with over {} can win", *request.max_ctas) : ""));
    return document;
}

Json plan_json(const Request& request, const Budget& budget) {
    Json sizes = Json::array();
    for (const std::int64_t size : request.sizes)
        sizes.push_back({{"size", size}, {"surveyed", survey_shapes(request, size).size()}});
    Json json = json_document("tune");
    json.update({{"workload", name_of(request.call)},
                 {"dry_run", true},
                 {"best", shape_values(baseline)},
                 {"launches", 0},
                 {"confirmed", false},
                 {"speedup", nullptr},
                 {"expected_launches", expected_launches(request, budget)},
                 {"sizes", sizes},
                 {"findings", Json::array()}});
    return json;
}

}  // namespace shmemtune::tune::workload
