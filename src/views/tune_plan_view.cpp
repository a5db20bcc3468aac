#include "advice/space/exports.h"
#include "experiment/tune/commands.h"
#include "experiment/tune/figures.h"
#include "experiment/tune/stage_plan.h"
#include "support/format.h"
#include "support/phrases.h"
#include "views/exports.h"
#include "views/prose.h"
#include "views/tune_space_view.h"
#include "views/tune_view.h"

namespace shmemtune::tune {
namespace {

/// None if only the time is known.
std::optional<StagePlan> planned_stages(const ProgramRequest& request) {
    if (request.budget.seconds && !request.budget.launches) return std::nullopt;
    const StagePlanner planner(request.space());
    return planner.plan(planner.launches_of(request.budget));
}

double build_variants(const ProgramRequest& request) {
    double variants = request.build.empty() ? 0 : 1;
    for (const std::size_t factor : request.built_factors)
        variants *= static_cast<double>(request.space().factors[factor].levels.size());
    return variants;
}

std::string builds_text(const ProgramRequest& request) {
    if (request.build.empty()) return "";
    if (request.built_factors.empty()) return "The build runs once.";
    std::vector<std::string> names;
    for (const std::size_t factor : request.built_factors)
        names.push_back(request.space().factors[factor].name);
    return formatted(
        "The build depends on {}, which makes {} variants. {}", list_of(names),
        count_text(build_variants(request)),
        launch_tells_builds_apart(request)
            ? "Each that is tried is built once, unless another overwrites it."
            : "All launch one program, so every change of variant costs a build. To build each "
              "once, give it its own output, as `./app-{NAME}`.");
}

void add_planned_cost(Document& document, const ProgramRequest& request) {
    const auto plan = planned_stages(request);
    const std::string time =
        request.budget.seconds ? formatted("{:g} s", *request.budget.seconds) : "";
    document.paragraph(formatted(
        "It would search {} configurations in at most {}. Nothing was run.",
        count_text(request.space().size()),
        !plan
            ? formatted("{}; the first launches show how many fit", time)
            : formatted("{} launch{}{}", count_text(plan->total()), plan->total() == 1 ? "" : "es",
                        time.empty() ? "" : formatted(" and {}", time))));
    if (plan) {
        document.table({{"Stage", "Launches"},
                        {{"your settings", std::to_string(plan->baseline)},
                         {"the search", count_text(plan->search)},
                         {"dropping idle changes", std::to_string(plan->ablation)},
                         {"the confirmation", std::to_string(2 * plan->pairs)}}});
    }
    if (plan && plan->pairs == 0) {
        document.paragraph(
            formatted("That can confirm no gain: `--budget {}` is the least that can.",
                      least_confirming_budget));
    }
    document.paragraph(builds_text(request));
    const Candidate baseline = request.space().baseline();
    const Variables stated = environment_of(request.space(), baseline, {});
    std::vector<std::string> lines = shell_lines({.set = {stated.begin(), stated.end()}});
    if (!request.build.empty()) lines.push_back(build_arm(request, baseline, "").command);
    lines.push_back(launch_command(request, baseline));
    document.paragraph("It would start with your settings:");
    document.code("sh", std::move(lines));
}

}  // namespace

Document tuning_plan_document(const ProgramRequest& request) {
    Document document;
    document.heading(1, "Plan of the tuning");
    if (request.planned.is_withheld()) {
        document.paragraph("Nothing can be searched as asked, so nothing was run.");
    } else {
        add_planned_cost(document, request);
    }
    add_findings(document, request.planned.findings);
    add_space(document, request.planned);
    return document;
}

Json tuning_plan_json(const ProgramRequest& request) {
    const SearchSpace& space = request.space();
    const bool is_withheld = request.planned.is_withheld();
    const auto plan = is_withheld ? std::nullopt : planned_stages(request);
    Json json = json_document("tune");
    json.update({{"outcome", is_withheld ? "withheld" : "planned"},
                 {"best", values_json(space, space.baseline())},
                 {"confirmed", false},
                 {"speedup", nullptr},
                 {"launches", 0},
                 {"command", launch_command(request, space.baseline())},
                 {"build_variants", build_variants(request)},
                 {"budget",
                  {{"launches", plan ? Json(plan->total()) : Json()},
                   {"seconds", json_of(request.budget.seconds)}}},
                 {"plan", !plan ? Json()
                                : Json{{"baseline", plan->baseline},
                                       {"search", plan->search},
                                       {"ablation", plan->ablation},
                                       {"confirmation", 2 * plan->pairs}}},
                 {"findings", json_of(request.planned.findings)},
                 {"space", space_json(request.planned)}});
    return json;
}

}  // namespace shmemtune::tune
