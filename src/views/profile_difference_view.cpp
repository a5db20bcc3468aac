#include "views/profile_difference_view.h"

#include <cmath>

#include "measure/profile/ncu_values.h"
#include "report/chart.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/readable_number.h"
#include "support/text.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

constexpr std::size_t most_kernels_compared = 5;
constexpr std::size_t most_counts_compared = 15;
constexpr std::size_t most_levels_compared = 8;

/// A name that is too long for its column loses its middle, since its end tells it from others.
std::string fitted_metric(std::string_view metric) {
    constexpr std::size_t room = 52;
    constexpr std::size_t head = 22;
    metric = metric.substr(0, metric.rfind(".sum"));
    if (metric.size() <= room) return std::string(metric);
    return formatted("{}...{}", metric.substr(0, head),
                     metric.substr(metric.size() - (room - head - 3)));
}

std::string signed_number(double value) {
    return formatted("{}{}", value > 0 ? "+" : "", compact_number(value));
}

std::string relative_change(const CounterChange& change) {
    if (change.a == 0) return "from 0";
    const double ratio = change.b / change.a;
    return ratio >= 10 ? formatted("{:.0f}x", ratio) : formatted("{:+.0f}%", 100 * (ratio - 1));
}

std::string pair_title(const KernelDifference& kernel) {
    const auto& [a, b] = kernel.kernels;
    return a->name == b->name ? formatted("`{}`", a->name)
                              : formatted("`{}` against `{}`", a->name, b->name);
}

const char* step_name(const ProfileDifference& difference) {
    return difference.iterations ? "iteration" : "launch";
}

std::vector<const CounterChange*> notable_changes(const KernelDifference& kernel,
                                                  CounterKind kind) {
    std::vector<const CounterChange*> changes;
    for (const CounterChange& change : kernel.counters) {
        if (change.kind == kind && change.is_notable()) changes.push_back(&change);
    }
    return changes;
}

/// One event shows in many counters, which would fill the table with one row over and over.
std::vector<const CounterChange*> leading_changes(const std::vector<const CounterChange*>& all,
                                                  std::size_t most) {
    std::vector<const CounterChange*> shown;
    for (const CounterChange* change : all) {
        const auto twins = std::ranges::count_if(shown, [&](const CounterChange* other) {
            return other->a == change->a && other->b == change->b;
        });
        if (twins < 2 && shown.size() < most) shown.push_back(change);
    }
    return shown;
}

std::string instructions_sentence(const KernelDifference& kernel, const char* step) {
    for (const char* metric :
         {"smsp__inst_executed.sum", "sm__inst_executed.sum", "inst_executed"}) {
        const CounterChange* change = kernel.find(metric);
        if (change == nullptr || !change->per_warp) continue;
        if (!change->is_notable() && kernel.geometry.state == ProfileCondition::State::same)
            return " It executes about as many instructions as A.";
        return formatted(" It executes {} {} instructions per warp and {} ({} in all).",
                         compact_number(std::abs(*change->per_warp)),
                         *change->per_warp > 0 ? "more" : "fewer", step, relative_change(*change));
    }
    return "";
}

std::string difference_headline(const ProfileDifference& difference) {
    if (!difference.is_comparable) {
        return difference.findings.empty()
                   ? "Not comparable: the profiles hold no kernel."
                   : formatted("Not comparable. {} {}", difference.findings.front().message,
                               difference.findings.front().fix);
    }
    const KernelDifference& kernel = *std::ranges::find_if(
        difference.kernels, [](const KernelDifference& one) { return !one.counters.empty(); });
    const auto counts = notable_changes(kernel, CounterKind::count);
    const auto levels = notable_changes(kernel, CounterKind::level);
    if (counts.empty() && !levels.empty()) {
        return formatted(
            "In {}, B changes `{}` most: from {} to {}. No count that both have stands out.",
            pair_title(kernel), levels.front()->metric, compact_number(levels.front()->a),
            compact_number(levels.front()->b));
    }
    if (counts.empty()) {
        const auto compared =
            std::ranges::count(kernel.counters, CounterKind::count, &CounterChange::kind);
        if (compared == 0)
            return formatted("In {}, the profiles have no count in common.", pair_title(kernel));
        return formatted("In {}, nothing stands out among the {} that both have.",
                         pair_title(kernel), count_of(compared, "count"));
    }
    const CounterChange& first = *counts.front();
    return formatted("In {}, B changes `{}` most: from {} to {} per {}.{}", pair_title(kernel),
                     first.metric, compact_number(first.a), compact_number(first.b),
                     step_name(difference), instructions_sentence(kernel, step_name(difference)));
}

Table conditions_table(const ProfileDifference& difference) {
    Table table{{"Condition", "A", "B", "Match"}};
    for (const ProfileCondition& condition : difference.conditions) {
        table.rows.push_back(
            {std::string(name_of(condition.aspect)), condition.a.empty() ? "unknown" : condition.a,
             condition.b.empty() ? "unknown" : condition.b, std::string(name_of(condition.state))});
    }
    if (const auto& counts = difference.iterations)
        table.rows.push_back(
            {"iterations", std::to_string((*counts)[0]), std::to_string((*counts)[1]), "stated"});
    return table;
}

std::string kernel_caption(const KernelDifference& kernel, const char* step) {
    const auto side = [](const KernelCounters& own, const std::string& geometry) {
        const std::string calls = count_of(own.launches, "profiled call");
        return geometry.empty()
                   ? calls + " of unknown geometry"
                   : formatted("{} of {}, {}", calls, geometry,
                               count_of(static_cast<std::size_t>(*warps_of(own)), "warp"));
    };
    const std::string a = side(*kernel.kernels.a, kernel.geometry.a);
    const std::string b = side(*kernel.kernels.b, kernel.geometry.b);
    std::string text =
        a == b ? formatted("Each has {}.", a) : formatted("A has {}; B has {}.", a, b);
    if (const CounterChange* time = kernel.find(duration_metric)) {
        text += formatted(" Under the profiler one {} takes {} us in A and {} us in B ({} us).",
                          step, number_label(time->a / 1e3), number_label(time->b / 1e3),
                          signed_number((time->b - time->a) / 1e3));
    }
    return text;
}

void add_kernel_difference(Document& document, const KernelDifference& kernel, const char* step) {
    document.heading(2, pair_title(kernel));
    document.paragraph(kernel_caption(kernel, step));
    const auto counts = notable_changes(kernel, CounterKind::count);
    const auto levels = notable_changes(kernel, CounterKind::level);
    Table counted{{formatted("Count per {}", step), "A", "B", "B - A", "per warp", "Change"}};
    for (const CounterChange* change : leading_changes(counts, most_counts_compared)) {
        counted.rows.push_back({fitted_metric(change->metric), compact_number(change->a),
                                compact_number(change->b), signed_number(change->b - change->a),
                                change->per_warp ? signed_number(*change->per_warp) : "",
                                relative_change(*change)});
    }
    Table levelled{{"Ratio, percentage or resource", "A", "B", "B - A"}};
    for (const CounterChange* change : leading_changes(levels, most_levels_compared)) {
        levelled.rows.push_back({change->metric, compact_number(change->a),
                                 compact_number(change->b), signed_number(change->b - change->a)});
    }
    const std::size_t hidden =
        counts.size() - counted.rows.size() + levels.size() - levelled.rows.size();
    document.table(without_empty_columns(std::move(counted)));
    document.table(std::move(levelled));
    std::vector<std::string> notes;
    if (counts.empty() && levels.empty()) notes.emplace_back("No count or ratio stands out.");
    if (hidden > 0)
        notes.push_back(formatted("`--format json` has {} and all that is unchanged.",
                                  count_of(hidden, "more change")));
    if (!kernel.only_a.empty())
        notes.push_back(formatted("Only A has {}.", list_of(kernel.only_a)));
    if (!kernel.only_b.empty())
        notes.push_back(formatted("Only B has {}.", list_of(kernel.only_b)));
    document.paragraph(join(notes, " "));
}

Json condition_json(const ProfileCondition& condition) {
    const auto value = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    return {{"aspect", name_of(condition.aspect)},
            {"a", value(condition.a)},
            {"b", value(condition.b)},
            {"state", name_of(condition.state)}};
}

Json kernel_difference_json(const KernelDifference& kernel) {
    const auto side = [](const KernelCounters& own) {
        return Json{
            {"name", own.name}, {"launches", own.launches}, {"warps", json_of(warps_of(own))}};
    };
    Json counters = Json::array();
    for (const CounterChange& change : kernel.counters) {
        counters.push_back({{"metric", change.metric},
                            {"kind", name_of(change.kind)},
                            {"a", change.a},
                            {"b", change.b},
                            {"difference", change.b - change.a},
                            {"per_warp", json_of(change.per_warp)},
                            {"ratio", change.a == 0 ? Json() : Json(change.b / change.a)}});
    }
    return {{"a", side(*kernel.kernels.a)},
            {"b", side(*kernel.kernels.b)},
            {"geometry", condition_json(kernel.geometry)},
            {"counters", std::move(counters)},
            {"only_a", kernel.only_a},
            {"only_b", kernel.only_b}};
}

}  // namespace

Document profile_difference_document(const ProfileDifference& difference, const std::string& a,
                                     const std::string& b) {
    Document document;
    document.heading(1, "Two profiles compared");
    document.paragraph(difference_headline(difference));
    if (difference.is_comparable) {
        document.paragraph(
            "Counters are clues, and time under a profiler is no measurement, so no gain or loss "
            "is claimed. `shmemtune experiment` times the change, and tests a counter as its "
            "mediator.");
    }
    document.paragraph(formatted("A is `{}`, and B is `{}`.", a, b));
    document.table(conditions_table(difference));
    std::size_t compared = 0;
    for (const KernelDifference& kernel : difference.kernels) {
        if (!kernel.counters.empty() && ++compared <= most_kernels_compared)
            add_kernel_difference(document, kernel, step_name(difference));
    }
    if (compared > most_kernels_compared) {
        document.paragraph(
            formatted("These are the {} of {} kernels that take the most time. `--kernel NAME` "
                      "shows another.",
                      most_kernels_compared, compared));
    }
    if (difference.is_comparable && !difference.iterations)
        document.paragraph(
            "If a launch loops, `--iterations N` gives the counts for one iteration.");
    add_findings(document, difference.findings);
    return document;
}

Json profile_difference_json(const ProfileDifference& difference, const std::string& a,
                             const std::string& b) {
    const Json no_estimate{{"estimate", nullptr}, {"low", nullptr}, {"high", nullptr}};
    Json json = json_document("compare");
    json.update({{"verdict", difference.is_comparable ? "inconclusive" : "not-comparable"},
                 {"speedup", no_estimate},
                 {"attribution", "none"},
                 {"fixed_us", no_estimate},
                 {"profiles", Json::array({a, b})},
                 {"per", step_name(difference)},
                 {"iterations", json_of(difference.iterations)}});
    json["conditions"] = json["kernels"] = Json::array();
    for (const ProfileCondition& condition : difference.conditions)
        json["conditions"].push_back(condition_json(condition));
    for (const KernelDifference& kernel : difference.kernels)
        json["kernels"].push_back(kernel_difference_json(kernel));
    json["findings"] = json_of(difference.findings);
    return json;
}

}  // namespace shmemtune
