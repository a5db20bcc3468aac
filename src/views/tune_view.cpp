#include "views/tune_view.h"

#include "advice/space/exports.h"
#include "experiment/paired/speedup_text.h"
#include "experiment/tune/commands.h"
#include "experiment/tune/figures.h"
#include "stats/quantile.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/shell.h"
#include "views/exports.h"
#include "views/paired_view.h"
#include "views/prose.h"
#include "views/tune_space_view.h"
#include "views/tune_story.h"

namespace shmemtune::tune {
namespace {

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
    std::vector<std::string> lines = shell_lines(exports_of(request.planned, tuning.best()));
    std::ranges::move(command_lines(tuning), std::back_inserter(lines));
    document.code("sh", std::move(lines));
    Links links;
    for (const WinnerFile& file : winner_files(tuning))
        links.items.push_back({file.path, file.about});
    document.links(std::move(links));
    const ConfigText config = config_text(request.planned, tuning.best());
    std::vector<std::string> said = config.omissions;
    if (config.text.empty()) {
        said.insert(
            said.begin(),
            said.empty()
                ? "There is no `nvshmem.conf`, since such a file can hold none of these changes."
                : "There is no `nvshmem.conf`.");
    }
    document.paragraph(join(said, " "));
}

void add_tuning_answer(Document& document, const Tuning& tuning) {
    const Finding& answer = tuning.answer;
    const SearchSpace& space = tuning.request.space();
    if (tuning.outcome == TuneOutcome::unfinished) {
        for (const EvidenceRef& log : answer.evidence) {
            document.paragraph(answer.message);
            document.links({{{log->file, "its log"}}});
        }
        document.paragraph(answer.evidence.empty() ? formatted("{} To go on:", answer.message)
                                                   : "Once the machine works again:");
        return document.code("sh",
                             {shell_command({"shmemtune", "tune", "--resume", tuning.folder})});
    }
    document.paragraph(std::string(trim(formatted("{} {}", answer.message, answer.fix))));
    for (const EvidenceRef& log : answer.evidence) document.links({{{log->file, "its log"}}});
    if (tuning.is_confirmed()) return add_winner(document, tuning);
    if (!tuning.lead || (!tuning.is_withheld() && space.allows(space.baseline()))) return;
    document.paragraph(space.allows(space.baseline())
                           ? "The best candidate, for which no gain is claimed:"
                           : "The best allowed candidate, for which no gain is claimed:");
    document.code("text", {changes_text(space, tuning.history.entrants[*tuning.lead].candidate)});
}

std::string worth_text(const ChangeWorth& worth) {
    if (worth.speedup) return ratio_text(*worth.speedup);
    return worth.guess ? "not measured" : "needed";
}

std::string basis_text(const ChangeWorth& worth) {
    switch (worth.basis) {
        case WorthBasis::confirmation: return "the confirmation";
        case WorthBasis::pairs: return count_of(worth.samples, "pair");
        case WorthBasis::launches:
            return formatted("{} launch{}, unpaired", worth.samples,
                             worth.samples == 1 ? "" : "es");
        case WorthBasis::model: return formatted("the model guesses {:.2f}x", *worth.guess);
        case WorthBasis::needed: break;
    }
    return formatted("without it, the winner {}", worth.detail);
}

void add_worths(Document& document, const Tuning& tuning) {
    if (!tuning.is_confirmed()) return;
    const std::vector<Factor>& factors = tuning.request.space().factors;
    Table table{{"Change", "From", "To", "Worth", "Basis"}};
    std::vector<std::string> said;
    if (tuning.worths.size() > 1)
        said.emplace_back(
            "A change's worth is how much faster the winner is with it than without it.");
    std::vector<std::string> doubted;
    for (const ChangeWorth& worth : tuning.worths) {
        const Factor& factor = factors[worth.factor];
        table.rows.push_back({factor.name, factor.levels.front().label,
                              factor.levels[tuning.best()[worth.factor]].label, worth_text(worth),
                              basis_text(worth)});
        if (worth.may_be_idle()) doubted.push_back(factor.name);
        if (!worth.dependents.empty())
            said.push_back(
                formatted("The worth of {} includes the changes that depend on it.", factor.name));
    }
    if (!doubted.empty()) {
        said.push_back(
            formatted("No gain is shown for {}, which you may not need; the "
                      "confirmation is of all changes together.",
                      list_of(doubted)));
    }
    std::vector<std::string> dropped;
    for (const std::size_t factor : changed_factors(tuning.unpruned)) {
        if (tuning.best()[factor] == 0) dropped.push_back(factors[factor].name);
    }
    if (!dropped.empty()) {
        said.push_back(formatted("Changing {} as well showed no gain.", list_of(dropped)));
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
    Table table{{"Median", "Your settings", tuning.is_confirmed() ? "The winner" : "The best other",
                 "Change"},
                {}};
    for (const ContrastResult& seen : pairs.contrasts) {
        const auto guard = seen.contrast.figure;
        if (!seen.judged.speedup) continue;
        const auto median = [&](std::size_t arm) {
            return measured_text(tuning, median_value(pairs.values_of(arm, guard)),
                                 guard ? pairs.units[*guard + 1] : tuning.unit, guard);
        };
        table.rows.push_back(
            {guard                       ? formatted("guard `{}`", settings.figures[*guard].name)
             : settings.metric.pattern() ? "metric"
                                         : "wall time",
             median(0), median(1),
             guard ? guard_change_text(*seen.judged.speedup) : ratio_text(*seen.judged.speedup)});
    }
    document.table(std::move(table));
}

}  // namespace

std::vector<WinnerFile> winner_files(const Tuning& tuning) {
    if (!tuning.is_confirmed()) return {};
    const ProgramRequest& request = tuning.request;
    std::string exports;
    for (const std::string& line : shell_lines(exports_of(request.planned, tuning.best())))
        exports += formatted("{}\n", line);
    if (exports.empty()) return {};
    // Comments, so that the file can be sourced.
    for (const std::string& command : command_lines(tuning))
        exports += formatted("# {}\n", join(split(command, '\n'), "\n# "));
    std::vector<WinnerFile> files{
        {tuning.folder + "/exports.sh", "these variables, to source", exports}};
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
