#include "views/tune_story.h"

#include <cmath>

#include "experiment/tune/figures.h"
#include "stats/quantile.h"
#include "support/duration.h"
#include "support/format.h"
#include "support/phrases.h"
#include "views/paired_view.h"
#include "views/prose.h"
#include "views/tune_figure.h"

namespace shmemtune::tune {
namespace {

constexpr std::size_t most_listed_candidates = 5;
constexpr std::size_t most_listed_failures = 3;

std::string spending_text(const Tuning& tuning) {
    const RunHistory& history = tuning.history;
    std::vector<std::string> stages;
    for (const std::string_view name : all_names<RunStage>()) {
        if (const int count = history.launches_in(*parse_name<RunStage>(name)); count > 0)
            stages.push_back(formatted("{} {}", name, count_text(count)));
    }
    if (history.interrupted() > 0)
        stages.push_back(formatted("interrupted {}", history.interrupted()));
    const Budget& budget = tuning.request.budget;
    return formatted(
        "Launches: {}{} ({}){}, in {}{}.", count_text(history.launches()),
        budget.seconds && !budget.launches
            ? ""
            : formatted(" of at most {}", count_text(tuning.most_launches)),
        join(stages, ", "),
        history.builds > 0 ? formatted(", and {}", count_of(history.builds, "build")) : "",
        nanoseconds_text(tuning.seconds * 1e9),
        budget.seconds ? formatted(" of {:g} s", *budget.seconds) : "");
}

Table fastest_seen(const Tuning& tuning) {
    const RunHistory& history = tuning.history;
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t entrant = 0; entrant < history.entrants.size(); ++entrant) {
        if (const auto costs = history.log_costs(entrant);
            !costs.empty() && !history.entrants[entrant].out)
            ranked.emplace_back(median_value(costs), entrant);
    }
    std::ranges::sort(ranked);
    Table table{{"Median", "Launches", "Fastest in the search (partly by luck)"}};
    for (const auto& [cost, entrant] : ranked) {
        if (table.rows.size() >= most_listed_candidates && entrant != RunHistory::baseline)
            continue;
        const double value = std::exp(tuning.request.paired.metric.maximize() ? -cost : cost);
        table.rows.push_back(
            {measured_text(tuning, value, tuning.unit),
             std::to_string(history.timed(entrant).size()),
             changes_text(tuning.request.space(), history.entrants[entrant].candidate)});
    }
    return ranked.size() > 1 ? table : Table();
}

}  // namespace

std::string changes_text(const SearchSpace& space, const Candidate& candidate) {
    std::vector<std::string> changes;
    for (const std::size_t i : changed_factors(candidate)) {
        const Factor& factor = space.factors[i];
        changes.push_back(formatted("{}={}", factor.name, factor.levels[candidate[i]].label));
    }
    return changes.empty() ? "your settings" : join(changes, " ");
}

std::string measured_text(const Tuning& tuning, double value, const PrintedUnit& unit,
                          std::optional<std::size_t> guard) {
    const RepeatNoise noise = tuning.history.noise(guard);
    const std::string number =
        figure_text(value, noise.is_known() ? std::optional(noise.deviation) : std::nullopt);
    return std::string(trim(formatted("{} {}", number, unit.sure_name())));
}

void add_eliminated(Document& document, const Tuning& tuning) {
    std::map<LossCause, std::vector<const Entrant*>> by_cause;
    for (const Entrant& entrant : std::span(tuning.history.entrants).subspan(1)) {
        if (entrant.out) by_cause[entrant.out->cause].push_back(&entrant);
    }
    if (by_cause.empty()) return;
    document.heading(2, "Candidates that cannot win");
    for (const auto& [cause, entrants] : by_cause) {
        const std::size_t listed = std::min(entrants.size(), most_listed_failures);
        document.paragraph(sentence(
            formatted("{}: {}{}", in_words(cause), count_of(entrants.size(), "candidate"),
                      listed < entrants.size() ? ", all of which `--format json` lists" : "")));
        Links links;
        for (const Entrant* entrant : std::span(entrants).first(listed)) {
            links.items.push_back(
                {entrant->out->log,
                 formatted("{} {}", changes_text(tuning.request.space(), entrant->candidate),
                           entrant->out->detail)});
        }
        document.links(std::move(links));
    }
}

void add_search_story(Document& document, const Tuning& tuning) {
    const RunHistory& history = tuning.history;
    if (history.launches() == 0 || tuning.outcome == TuneOutcome::baseline_failed) return;
    const RepeatNoise noise = history.noise();
    const double size = tuning.request.space().size();
    const auto tried = static_cast<double>(history.tried(tuning.request.space()));
    const bool has_more = tried < size;
    document.heading(2, "The search");
    document.paragraph(formatted(
        "It tried {} of {} configurations{}. {}{}", count_text(tried), count_text(size),
        tuning.search_end == SearchEnd::builds ? ", and stopped because so many builds failed"
        : !has_more || !tuning.search_end      ? ""
        : tuning.search_end == SearchEnd::settled
            ? ", and stopped when the model expected no better"
            : ", so a larger budget may find a better one",
        spending_text(tuning),
        noise.deviation > 0 && noise.is_known()
            ? formatted(" The noise of a launch is about {}.", percent_of(noise.deviation, 1))
            : ""));
    add_search_figure(document, tuning);
    document.table(fastest_seen(tuning));
}

}  // namespace shmemtune::tune
