#include "views/experiment_view.h"

#include <set>

#include "experiment/paired/speedup_text.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/shell.h"
#include "views/paired_figures.h"
#include "views/paired_view.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

using hypothesis::Trial;

void add_decision(Document& document, const Trial& trial, std::string_view lead,
                  std::string_view step) {
    const Ruling& ruling = trial.ruling;
    const bool is_only_answer =
        ruling.decision == ChangeDecision::gather_evidence && ruling.id.empty();
    const bool advises = step.empty() || ruling.decision != ChangeDecision::revert;
    std::vector<std::string> said{std::string(lead),
                                  !step.empty()    ? std::string(step)
                                  : is_only_answer ? ""
                                                   : sentence(in_words(ruling.decision)),
                                  sentence(ruling.reason),
                                  trial.is_unfinished ? "To go on:"
                                  : advises           ? ruling.fix
                                                      : ""};
    std::erase(said, "");
    document.paragraph(join(said, " "));
    if (trial.is_unfinished)
        document.code("sh", {shell_command({"shmemtune", "experiment", "--resume", trial.folder})});
    if (!ruling.log.empty()) document.links({{{ruling.log, "the evidence"}}});
    if (ruling.decision != ChangeDecision::keep) return;
    std::vector<std::string> unavailable;
    for (const hypothesis::Validation& level : trial.validation) {
        if (!level.is_measured) unavailable.push_back(in_words(level.level));
    }
    if (!unavailable.empty())
        document.paragraph(formatted("Not validated: {}.", join(unavailable, ", ")));
}

std::string variant_line(std::string_view name, const hypothesis::Variant& variant) {
    std::string line;
    for (const std::string& variable : variant.unset) line += formatted("unset {}; ", variable);
    for (const auto& [variable, value] : variant.environment)
        line += formatted("{}={} ", variable, shell_quote(value));
    return formatted("{}: {}{}{}", name, line, variant.command,
                     variant.build.empty() ? "" : "  # after " + variant.build);
}

void add_trial_timing(Document& document, const Trial& trial) {
    if (!trial.timing || trial.timing->values_of(Trial::arm_a).empty()) return;
    const hypothesis::Request& request = trial.request;
    const PairedVerdict judged = trial.judged();
    document.heading(2, "Timing");
    std::vector<std::string> commands{variant_line("A", request.a)};
    if (request.has_b()) commands.push_back(variant_line("B", request.b));
    document.code("text", commands);
    const std::set<std::string> gpus(trial.gpus.begin(), trial.gpus.end());
    document.paragraph(formatted(
        "Measured without a profiler, after a warm-up, {}.{}{}", describe_timing(request.paired),
        judged.speedup && judged.speedup->low
            ? formatted(" The interval's confidence is {:g}%.", (1 - judged.level) * 100)
            : "",
        gpus.empty() ? ""
                     : formatted(" This node has {} (name, capability, driver): {}.",
                                 count_of(trial.gpus.size(), "GPU"), join(gpus, "; "))));
    document.table(timing_table(*trial.timing, Trial::arm_b, trial.timing->arms[Trial::arm_b]));
    add_timing_figures(document, *trial.timing, Trial::arm_b, request.paired);
    if (!trial.noise || !request.has_b() || !trial.against_itself->speedup) return;
    document.paragraph(formatted("Against itself, A is {}. {}",
                                 describe_speedup(*trial.against_itself->speedup),
                                 sentence(describe_noise(*trial.noise, request.paired.threshold))));
}

void add_trial_checks(Document& document, const Trial& trial) {
    Table table{{"Check", "Result", "Detail"}};
    const auto add = [&](const std::string& name, const RunCheck& check) {
        table.rows.push_back(check_row(name, check));
    };
    for (const auto& [name, check] : trial.gates) add("gate: " + name, check);
    for (const auto& [name, check] : trial.lose_conditions) {
        add("lose-condition: " + name, check);
        if (check.status != CheckStatus::not_run)
            table.rows.back()[1] = check.failed() ? "met" : "not met";
    }
    for (const auto& side : trial.guards) add("guard: " + side.name, side.check);
    for (const auto& side : trial.workloads) add("workload: " + side.name, side.check);
    for (auto& row : table.rows) {
        if (row[1] == in_words(CheckStatus::not_run) && !row[2].empty()) row[1] = "unknown";
    }
    if (table.rows.empty()) return;
    document.heading(2, "Checks");
    document.table(without_empty_columns(std::move(table)));
}

void add_trial_levels(Document& document, const Trial& trial) {
    Table table{{"Level", "Status", "Detail"}};
    for (const hypothesis::Validation& level : trial.validation)
        table.rows.push_back(
            {in_words(level.level), level.is_measured ? "measured" : "unavailable", level.detail});
    document.heading(2, "Validation");
    document.table(std::move(table));
}

void add_hypothesis_record(Document& document, const Trial& trial) {
    std::vector<std::string> items;
    for (const auto& [name, text] : trial.request.record)
        items.push_back(formatted("{}: {}", join(split(split(name, '.').back(), '_'), " "), text));
    if (items.empty()) return;
    document.heading(2, "Hypothesis (as stated)");
    document.list(std::move(items));
}

void add_empty_fields(Document& document, const Trial& trial) {
    const auto& gaps = trial.request.gaps;
    if (gaps.empty()) return;
    if (!trial.folder.empty())
        return document.paragraph(formatted("The file has {}, which `--plan` lists.",
                                            count_of(gaps.size(), "empty field")));
    Table table{{"Field", "Label", "To fill it"}};
    for (const hypothesis::EmptyField& gap : gaps)
        table.rows.push_back({gap.name, std::string(name_of(gap.label)), gap.step});
    document.heading(2, "Empty fields");
    document.table(std::move(table));
}

}  // namespace

Document experiment_document(const Trial& trial, std::string_view lead, std::string_view step) {
    Document document;
    document.heading(1, trial.folder.empty() ? "Plan of the experiment" : "Experiment");
    add_decision(document, trial, lead, step);
    Findings others = trial.findings;
    std::erase_if(others, [&](const Finding& finding) { return finding.id == trial.ruling.id; });
    // A warning qualifies the decision, so it stands next to it.
    const bool warns = std::ranges::count(others, Severity::warning, &Finding::severity) > 0;
    if (warns) add_findings(document, others);
    add_trial_timing(document, trial);
    if (!trial.folder.empty() && trial.request.has_b()) add_trial_levels(document, trial);
    add_trial_checks(document, trial);
    add_trial_floor(document, trial);
    add_hypothesis_record(document, trial);
    add_empty_fields(document, trial);
    if (!warns) add_findings(document, others);
    if (!trial.folder.empty())
        document.links(
            {{{trial.folder,
               formatted(
                   "the store, with {} of the program",
                   trial.launches == 1 ? "1 launch" : formatted("{} launches", trial.launches))}}});
    return document;
}

}  // namespace shmemtune
