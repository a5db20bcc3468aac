#include "views/tune_space_view.h"

#include "advice/space/exports.h"
#include "nvshmem/settings/catalogue.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

std::string without_setting_prefix(std::string text) {
    for (std::size_t at = 0; (at = text.find(setting_prefix, at)) != std::string::npos;)
        text.erase(at, setting_prefix.size());
    return text;
}

std::vector<std::string> labels_at(const Factor& factor, const std::vector<std::size_t>& levels) {
    std::vector<std::string> labels;
    for (const std::size_t level : levels) labels.push_back(factor.levels[level].label);
    return labels;
}

/// "transport is ibgda, and IBGDA_NUM_RC_PER_PE is not 0".
std::string conditions_in_words(const SearchSpace& space, const Conditions& conditions) {
    std::vector<std::string> clauses;
    for (const Condition& condition : conditions) {
        const Factor& factor = space.factors[condition.factor];
        std::vector<std::size_t> others;
        for (std::size_t level = 0; level < factor.levels.size(); ++level) {
            if (!includes(condition.levels, level)) others.push_back(level);
        }
        const bool negates = others.size() < condition.levels.size();
        clauses.push_back(
            formatted("{} is {}{}", without_setting_prefix(factor.name), negates ? "not " : "",
                      list_of(labels_at(factor, negates ? others : condition.levels), "or")));
    }
    return join(clauses, ", and ");
}

std::vector<std::string> dependencies_in_words(const SearchSpace& space) {
    std::vector<std::string> items;
    std::vector<Conditions> told{{}};
    for (const Factor& factor : space.factors) {
        if (includes(told, factor.needs)) continue;
        told.push_back(factor.needs);
        std::vector<std::string> names;
        for (const Factor& other : space.factors) {
            if (other.needs == factor.needs) names.push_back(without_setting_prefix(other.name));
        }
        items.push_back(formatted("Only while {}: {}.", conditions_in_words(space, factor.needs),
                                  list_of(names)));
    }
    return items;
}

std::string label_in_cell(const Level& level) {
    return trim(level.label).empty() ? formatted("'{}'", level.label) : level.label;
}

std::vector<std::string> other_labels(const Factor& factor) {
    std::vector<std::string> labels;
    for (std::size_t i = 1; i < factor.levels.size(); ++i)
        labels.push_back(label_in_cell(factor.levels[i]));
    constexpr std::size_t most_shown = 16;
    if (labels.size() > most_shown) {
        const std::size_t hidden = labels.size() - most_shown / 2 - 1;
        labels.erase(labels.begin() + most_shown / 2, labels.end() - 1);
        labels.insert(labels.end() - 1, formatted("{} more", hidden));
    }
    return labels;
}

/// What the levels of `transport` and `nics` stand for.
std::vector<std::string> spelled_out_levels(const SearchSpace& space) {
    std::vector<std::string> items;
    for (std::size_t i = 0; i < space.factors.size(); ++i) {
        const Factor& factor = space.factors[i];
        const Level& first = factor.levels.front();
        if (factor.is_parameter || first.exports.contains(factor.name) ||
            includes(first.unsets, factor.name))
            continue;
        for (std::size_t level = 1; level < factor.levels.size(); ++level) {
            Candidate candidate = space.baseline();
            candidate[i] = level;
            const Exports changes = changes_of(space, candidate);
            std::vector<std::string> parts;
            for (const auto& [name, value] : changes.set)
                parts.push_back(formatted("`{}={}`", name, value));
            for (const std::string& name : changes.unset)
                parts.push_back(formatted("`unset {}`", name));
            items.push_back(
                formatted("{} {}: {}", factor.name, factor.levels[level].label, join(parts, ", ")));
        }
    }
    return items;
}

}  // namespace

void add_space(Document& document, const PlannedSpace& planned) {
    const SearchSpace& space = planned.space;
    if (!space.factors.empty()) {
        document.heading(2, "The space");
        const double size = space.size();
        document.paragraph(
            formatted("{} and {} configuration{}{}.", count_of(space.factors.size(), "factor"),
                      size < 1e9 ? formatted("{:.0f}", size) : formatted("{:.1e}", size),
                      size == 1 ? "" : "s",
                      planned.facts.empty() ? "" : ", for " + join(planned.facts, ", ")));
        Table table{{"Factor", "Baseline", "Other values"}};
        for (const Factor& factor : space.factors) {
            table.rows.push_back({factor.name, label_in_cell(factor.levels.front()),
                                  join(other_labels(factor), ", ")});
        }
        document.table(std::move(table));
        std::vector<std::string> items = spelled_out_levels(space);
        std::ranges::move(dependencies_in_words(space), std::back_inserter(items));
        document.list(std::move(items));
    }
    if (planned.left_out.empty()) return;
    document.heading(2, "Left out");
    Table table{{"What, without NVSHMEM_", "Why"}};
    for (const LeftOut& group : planned.left_out)
        table.rows.push_back({without_setting_prefix(list_of(group.names)), group.reason});
    document.table(std::move(table));
}

Json space_json(const PlannedSpace& planned) {
    const SearchSpace& space = planned.space;
    const double size = space.size();
    Json json{{"candidates", size < 1e15 ? Json(static_cast<std::int64_t>(size)) : Json(size)},
              {"facts", planned.facts},
              {"factors", Json::array()},
              {"left_out", Json::array()}};
    for (std::size_t i = 0; i < space.factors.size(); ++i) {
        const Factor& factor = space.factors[i];
        Json values = Json::array();
        Json levels = Json::array();
        for (const Level& level : factor.levels) {
            values.push_back(level.label);
            levels.push_back(
                {{"value", level.label}, {"exports", level.exports}, {"unsets", level.unsets}});
        }
        Json needs = Json::object();
        for (const Condition& condition : factor.needs) {
            const Factor& other = space.factors[condition.factor];
            needs[other.name] = labels_at(other, condition.levels);
        }
        json["factors"].push_back({{"name", factor.name},
                                   {"kind", factor.is_parameter ? "param" : "env"},
                                   {"baseline", factor.levels.front().label},
                                   {"values", values},
                                   {"only_while", needs},
                                   {"reason", i < planned.reasons.size() ? planned.reasons[i] : ""},
                                   {"levels", levels}});
    }
    for (const LeftOut& group : planned.left_out)
        json["left_out"].push_back({{"names", group.names}, {"reason", group.reason}});
    return json;
}

}  // namespace shmemtune::tune
