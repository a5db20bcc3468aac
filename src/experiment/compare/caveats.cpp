#include "experiment/compare/caveats.h"

#include "support/format.h"
#include "support/phrases.h"
#include "support/shell.h"

namespace shmemtune::compare {
namespace {

constexpr auto how_to_interleave =
    "`shmemtune bench` interleaves several `--prefix` or `--env` values, and `shmemtune "
    "experiment` any two commands.";

void add_caveat_once(Findings& findings, Finding finding) {
    if (std::ranges::count(findings, finding.message, &Finding::message) == 0)
        findings.push_back(std::move(finding));
}

void add_footing(Findings& findings, const Study& study) {
    const NoiseModel& model = study.model;
    const std::string noise =
        formatted("a noise of {:g}% from launch to launch", 100 * model.noise);
    if (model.footing == Footing::medians) {
        findings.push_back(
            {"medians-only", Severity::warning,
             formatted("With one figure for each size and no spread, no significance can be "
                       "claimed. The costs assume {}, and their intervals describe the fit, not "
                       "repeatability.",
                       noise),
             "Give several launches of each, as repeated rows or tables, or state `--noise`."});
    }
    if (model.footing == Footing::pairs) return;
    if (study.variants->interleaved) {
        findings.push_back({"few-pairs", Severity::warning,
                            formatted("Sign flips need 6 rounds, and this has {}. The intervals "
                                      "assume {}.",
                                      model.rounds, noise),
                            "Collect more rounds."});
        return;
    }
    const bool is_table = study.lead().a->source == Side::Source::table;
    findings.push_back(
        {"not-interleaved", Severity::warning,
         formatted(
             "The runs were not interleaved{}, so drift between them can pass for a change.{}",
             is_table ? ", as far as a table shows" : "",
             model.footing == Footing::medians
                 ? ""
                 : formatted(" The intervals add {} to the spread that was measured; `--noise` "
                             "states another.",
                             noise)),
         how_to_interleave});
}

void add_matching(Findings& findings, const Comparison& comparison) {
    const Matching& matching = comparison.matching;
    if (const auto names = matching.undeclared(); !names.empty()) {
        add_caveat_once(findings,
                        {"not-matched", Severity::error,
                         formatted("The two differ in {}, which was not declared.", list_of(names)),
                         formatted("If that is what you mean to compare, add `--vary {}`.",
                                   shell_quote(join(names, ",")))});
    }
    if (matching.curves.empty()) {
        add_caveat_once(
            findings,
            {"nothing-in-common", Severity::error,
             formatted("No curve of `{}` has one clear match in `{}` with a size in common.",
                       comparison.a->name, comparison.b->name),
             "`--only TEST` or `--only LABEL=VALUE` picks curves."});
    }
    for (const auto& [side, names] : {std::pair(comparison.a, &matching.only_in_a),
                                      std::pair(comparison.b, &matching.only_in_b)}) {
        if (names->empty()) continue;
        add_caveat_once(findings,
                        {"curves-left-out", Severity::warning,
                         formatted("Only `{}` has {}, so the verdict does not cover that.",
                                   side->name, list_of(*names))});
    }
    std::size_t lone_sizes = 0;
    for (const CurveResult& curve : comparison.curves)
        lone_sizes += curve.a->sizes.size() + curve.b->sizes.size() - 2 * curve.sizes.size();
    if (lone_sizes > 0) {
        add_caveat_once(
            findings,
            {"sizes-left-out", Severity::warning,
             formatted("The verdict does not cover {} that only one of `{}` and `{}` has.",
                       count_of(lone_sizes, "size"), comparison.a->name, comparison.b->name)});
    }
}

void add_idle_declarations(Findings& findings, const Study& study) {
    for (const std::string& typed : study.settings.rules.varied) {
        const auto is_used = [&](const Comparison& comparison) {
            return std::ranges::any_of(comparison.matching.differences,
                                       [&](const Difference& difference) {
                                           return is_declared(difference.name, {{typed}});
                                       });
        };
        if (is_one_of(typed, {"sizes", "curves"}) ||
            std::ranges::any_of(study.comparisons, is_used))
            continue;
        findings.push_back(
            {"vary-unused", Severity::note,
             formatted("`--vary {}` names no difference that the inputs show.", typed),
             "Check its spelling against the conditions."});
    }
}

}  // namespace

bool shares_gpu(const Comparison& comparison) {
    const auto says_so = [](const auto& entry) {
        return entry.first.starts_with(condition::shared_gpu) && contains(entry.second, "yes");
    };
    return std::ranges::any_of(comparison.a->conditions, says_so) ||
           std::ranges::any_of(comparison.b->conditions, says_so);
}

Findings findings_of_inputs(const Study& study) {
    Findings findings = study.variants->findings;
    // `few-pairs` says the same, and what follows from it.
    if (study.model.footing != Footing::pairs)
        std::erase_if(findings, [](const Finding& finding) { return finding.id == "few-rounds"; });
    for (const Comparison& comparison : study.comparisons) {
        for (const Side* side : {comparison.a, comparison.b}) {
            for (const Finding& finding : side->findings) add_caveat_once(findings, finding);
        }
    }
    return findings;
}

Findings caveats_of(const Study& study) {
    Findings findings;
    for (const Comparison& comparison : study.comparisons) {
        if (comparison.matching.is_comparable() && comparison.verdict == ChangeVerdict::worse) {
            const std::string curve = comparison.name_of_curve(*comparison.leading_curve()->a);
            findings.push_back(
                {"regression", Severity::error,
                 formatted("`{}` is slower than `{}`{}.", comparison.b->name, comparison.a->name,
                           curve == curve_name({}) ? "" : formatted(" in {}", curve))});
        }
        add_matching(findings, comparison);
    }
    add_footing(findings, study);
    add_idle_declarations(findings, study);
    if (shares_gpu(study.lead())) {
        findings.push_back({"shared-gpu", Severity::note,
                            "The PEs shared one GPU, so the figures are copies inside it, and no "
                            "interconnect result."});
    }
    return findings;
}

}  // namespace shmemtune::compare
