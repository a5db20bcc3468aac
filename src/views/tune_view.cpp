#include "views/tune_view.h"

#include <cmath>

#include "advice/space/exports.h"
#include "experiment/tune/commands.h"
#include "stats/quantile.h"
#include "support/duration.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/readable_number.h"
#include "support/shell.h"
#include "views/exports.h"
#include "views/paired_view.h"
#include "views/prose.h"
#include "views/tune_figure.h"
#include "views/tune_space_view.h"

namespace shmemtune::tune {
namespace {

constexpr std::size_t most_listed_candidates = 5;
constexpr std::size_t most_listed_failures = 3;

std::string changes_text(const SearchSpace& space, const Candidate& candidate) {
    std::vector<std::string> changes;
    for (const std::size_t i : changed_factors(candidate)) {
        const Factor& factor = space.factors[i];
        changes.push_back(formatted("{}={}", factor.name, factor.levels[candidate[i]].label));
    }
    return changes.empty() ? "your settings" : join(changes, " ");
}

/// The build and the launch, as they ran.
std::vector<std::string> command_lines(const Tuning& tuning) {
    const ProgramRequest& request = tuning.request;
    std::vector<std::string> lines;
    if (!request.build.empty()) lines.push_back(build_arm(request, tuning.best(), "").command);
    lines.push_back(tuning.command);
    return lines;
}

void add_winner(Document& document, const Tuning& tuning) {
    const ProgramRequest& request = tuning.request;
    std::vector<std::string> lines = shell_lines(changes_of(request.space(), tuning.best()));
    std::ranges::move(command_lines(tuning), std::back_inserter(lines));
    document.code("sh", std::move(lines));
    Links links;
    for (const WinnerFile& file : winner_files(tuning))
        links.items.push_back({file.path, file.about});
    document.links(std::move(links));
    if (const ConfigText config = config_text(request.planned, tuning.best()); !config.text.empty())
        document.paragraph(join(config.omissions, " "));
}

void add_tuning_answer(Document& document, const Tuning& tuning) {
    const Finding& answer = tuning.answer;
    const SearchSpace& space = tuning.request.space();
    if (tuning.outcome == TuneOutcome::unfinished) {
        document.paragraph(formatted("{} To go on:", answer.message));
        return document.code("sh",
                             {shell_command({"shmemtune", "tune", "--resume", tuning.folder})});
    }
    document.paragraph(std::string(trim(formatted("{} {}", answer.message, answer.fix))));
    for (const EvidenceRef& log : answer.evidence) document.links({{{log->file, "its log"}}});
    if (tuning.is_confirmed()) return add_winner(document, tuning);
    if (!tuning.lead || (!tuning.is_withheld() && space.allows(space.baseline()))) return;
    document.paragraph("The lead, for which no gain is claimed:");
    document.code("text", {changes_text(space, tuning.history.entrants[*tuning.lead].candidate)});
}

std::string worth_text(const ChangeWorth& worth) {
    if (!worth.speedup) return "needed";
    const auto& [estimate, low, high] = *worth.speedup;
    return low && high ? formatted("{:.3f}x ({:.3f} to {:.3f})", estimate, *low, *high)
                       : formatted("{:.2f}x", estimate);
}

std::string basis_text(const ChangeWorth& worth) {
    switch (worth.basis) {
        case WorthBasis::confirmation: return "the confirmation";
        case WorthBasis::pairs: return count_of(worth.samples, "pair");
        case WorthBasis::launches:
            return formatted("{} launch{}, unpaired", worth.samples,
                             worth.samples == 1 ? "" : "es");
        case WorthBasis::model: return "the model; not measured";
        case WorthBasis::needed: break;
    }
    return formatted("without it, the rest {}", worth.detail);
}

void add_worths(Document& document, const Tuning& tuning) {
    if (!tuning.is_confirmed()) return;
    const std::vector<Factor>& factors = tuning.request.space().factors;
    Table table{{"Change", "From", "To", "Worth", "By"}};
    std::vector<std::string> said;
    if (tuning.worths.size() > 1)
        said.emplace_back(
            "Each worth is the winner's speed over its speed without that one change.");
    for (const ChangeWorth& worth : tuning.worths) {
        const Factor& factor = factors[worth.factor];
        table.rows.push_back({factor.name, factor.levels.front().label,
                              factor.levels[tuning.best()[worth.factor]].label, worth_text(worth),
                              basis_text(worth)});
        if (!worth.dependents.empty())
            said.push_back(formatted("That of {} includes the changes that need it.", factor.name));
    }
    std::vector<std::string> dropped;
    for (const std::size_t factor : changed_factors(tuning.unpruned)) {
        if (tuning.best()[factor] == 0) dropped.push_back(factors[factor].name);
    }
    if (!dropped.empty()) {
        said.push_back(formatted("The search's best also changed {}, with no gain to be seen.",
                                 list_of(dropped)));
    }
    document.heading(2, "What each change is worth");
    document.table(std::move(table));
    document.paragraph(join(said, " "));
}

void add_confirmation(Document& document, const Tuning& tuning) {
    if (!tuning.confirmation) return;
    const PairedResult& pairs = *tuning.confirmation;
    const PairedVerdict& judged = pairs.contrasts.front().judged;
    if (!judged.speedup || !judged.speedup->low) return;
    const PairedSettings& settings = tuning.request.paired;
    document.heading(2, "Confirmation");
    document.paragraph(formatted("{}, {}. The interval's confidence is {:g}%.",
                                 count_of(judged.pairs, "fresh pair"), describe_timing(settings),
                                 (1 - judged.level) * 100));
    Table table{{"Median", "Your settings", tuning.is_confirmed() ? "The winner" : "The lead"},
                {{"metric", pairs.median_text(0), pairs.median_text(1)}}};
    for (std::size_t guard = 0; guard < settings.figures.size(); ++guard) {
        table.rows.push_back({formatted("guard `{}`", settings.figures[guard].name),
                              pairs.median_text(0, guard), pairs.median_text(1, guard)});
    }
    document.table(std::move(table));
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

std::string spending_text(const Tuning& tuning) {
    const RunHistory& history = tuning.history;
    std::vector<std::string> stages;
    for (const std::string_view name : all_names<RunStage>()) {
        if (const int count = history.launches_in(*parse_name<RunStage>(name)); count > 0)
            stages.push_back(formatted("{} {}", name, count));
    }
    const Budget& budget = tuning.request.budget;
    return formatted(
        "Launches: {}{} ({}){}, in {}{}.", history.launches(),
        budget.seconds && !budget.launches ? "" : formatted(" of at most {}", tuning.most_launches),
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
    Table table{{"Median", "Launches", "Fastest seen, which luck flatters"}};
    for (const auto& [cost, entrant] : ranked) {
        if (table.rows.size() >= most_listed_candidates && entrant != RunHistory::baseline)
            continue;
        const double value = std::exp(tuning.request.paired.metric.maximize() ? -cost : cost);
        table.rows.push_back(
            {std::string(trim(formatted("{} {}", readable_number(value), tuning.unit.sure_name()))),
             std::to_string(history.timed(entrant).size()),
             changes_text(tuning.request.space(), history.entrants[entrant].candidate)});
    }
    return ranked.size() > 1 ? table : Table();
}

void add_search_story(Document& document, const Tuning& tuning) {
    const RunHistory& history = tuning.history;
    if (history.launches() == 0 || tuning.outcome == TuneOutcome::baseline_failed) return;
    const RepeatNoise noise = history.noise();
    const double size = tuning.request.space().size();
    const auto tried = std::ranges::count_if(history.entrants, [&](const Entrant& entrant) {
        return tuning.request.space().allows(entrant.candidate) &&
               (entrant.out || !entrant.attempts.empty());
    });
    const bool has_more = static_cast<double>(tried) < size;
    document.heading(2, "The search");
    document.paragraph(formatted(
        "It tried {} of {} candidates{}. {}{}", tried, readable_number(size),
        tuning.search_end == SearchEnd::builds ? ", and stopped because so many builds failed"
        : !has_more || !tuning.search_end      ? ""
        : tuning.search_end == SearchEnd::settled
            ? ", and stopped when the model expected no better"
            : ", so a larger budget may find a better one",
        spending_text(tuning),
        noise.deviation > 0 && noise.is_known()
            ? formatted(" The noise of a launch is about {}.", percent_of(noise.deviation, 1))
            : ""));
    add_search_figure(document, tuning, changes_text);
    document.table(fastest_seen(tuning));
}

}  // namespace

std::vector<WinnerFile> winner_files(const Tuning& tuning) {
    if (!tuning.is_confirmed()) return {};
    const ProgramRequest& request = tuning.request;
    std::string exports;
    for (const std::string& line : shell_lines(changes_of(request.space(), tuning.best())))
        exports += formatted("{}\n", line);
    // Comments, so that the file can be sourced.
    for (const std::string& command : command_lines(tuning))
        exports += formatted("# {}\n", join(split(command, '\n'), "\n# "));
    std::vector<WinnerFile> files{{tuning.folder + "/exports.sh", "the same, to source", exports}};
    if (const ConfigText config = config_text(request.planned, tuning.best());
        !config.text.empty()) {
        files.push_back({tuning.folder + "/nvshmem.conf",
                         "NVSHMEM's settings, for `NVSHMEM_CONF_FILE`", config.text});
    }
    return files;
}

Document tuning_document(const Tuning& tuning) {
    Document document;
    document.heading(1, "Tuning");
    add_tuning_answer(document, tuning);
    Findings others = tuning.findings;
    if (!tuning.answer.id.empty())
        others.erase(std::ranges::find(others, tuning.answer.id, &Finding::id));
    // A warning qualifies the answer, so it stands next to it.
    const bool warns = std::ranges::count(others, Severity::warning, &Finding::severity) > 0;
    if (warns) add_findings(document, others);
    add_worths(document, tuning);
    add_confirmation(document, tuning);
    add_eliminated(document, tuning);
    add_search_story(document, tuning);
    if (tuning.outcome != TuneOutcome::baseline_failed) add_space(document, tuning.request.planned);
    if (!warns) add_findings(document, others);
    document.links({{{tuning.folder, "the store, with the log of each launch"}}});
    return document;
}

}  // namespace shmemtune::tune
