#include "views/compare_view.h"

#include <cmath>

#include "report/chart.h"
#include "support/format.h"
#include "support/phrases.h"
#include "views/compare_figures.h"
#include "views/compare_prose.h"
#include "views/prose.h"

namespace shmemtune::compare {
namespace {

using Row = std::vector<std::string>;

std::string speedup_range(const Estimate& slowdown) {
    if (!slowdown.low) return "";
    return formatted("{:.3f} to {:.3f}", std::exp(-*slowdown.high), std::exp(-*slowdown.low));
}

std::string mean_speedup(const CurveResult& curve, Footing footing) {
    const std::string range = footing == Footing::medians ? "" : speedup_range(curve.slowdown);
    return formatted("{:.3f}{}", std::exp(-curve.slowdown.estimate),
                     range.empty() ? "" : formatted(" ({})", range));
}

std::string footing_sentence(const Study& study, const CurveResult& curve) {
    if (study.model.footing == Footing::medians) {
        return "Rounding is how far the printed digits alone can move the difference. At the noise "
               "in the last column, it shrinks to two standard errors.";
    }
    return formatted(
        "The intervals hold for all sizes and curves at once, at 95%, {}.",
        study.model.footing == Footing::pairs
            ? formatted("by sign flips of {} interleaved rounds",
                        curve.sizes.front().contrast.cost.pairs.size())
            : formatted("if the noise between launches is {:g}%", 100 * study.model.noise));
}

std::string unit_label(const Unit& unit) {
    return unit.name == "us" ? "\u00b5s" : unit.name;
}

std::string change_label(const SizeResult& size, const Study& study) {
    if (study.model.footing == Footing::medians) return "";
    if (size.change) return size.change == ChangeVerdict::worse ? "slower" : "faster";
    return size.slowdown.excludes_zero()
               ? formatted("under {:g}% off", 100 * study.settings.threshold)
               : "";
}

Table size_table(const CurveResult& curve, const Study& study) {
    const Unit& unit = curve.a->unit;
    const Unit& unit_of_b = curve.b->unit.kind == unit.kind ? unit : curve.b->unit;
    const bool of_medians = study.model.footing == Footing::medians;
    Table table{{"Size", formatted("A, {}", unit_label(unit)),
                 formatted("B, {}", unit_label(unit_of_b)), "Speed-up", "Interval", "B is",
                 "B - A, \u00b5s", "Rounding", "Noise"}};
    for (const SizeResult& size : curve.sizes) {
        const ContrastAtSize& at = size.contrast;
        const double difference = at.cost.difference;
        table.rows.push_back({size_text(at.cost.size, *curve.a),
                              number_label(unit.value_of(at.times[0], at.cost.size)),
                              number_label(unit_of_b.value_of(at.times[1], at.cost.size)),
                              formatted("{:.3f}", std::exp(-size.slowdown.estimate)),
                              of_medians ? "" : speedup_range(size.slowdown),
                              change_label(size, study),
                              curve.has_times() ? estimate_text({difference}) : "",
                              of_medians && at.rounding > 0
                                  ? formatted("{} to {}", estimate_text({difference - at.rounding}),
                                              estimate_text({difference + at.rounding}))
                                  : "",
                              of_medians ? formatted("{:.1f}%", 100 * erasing_noise(at)) : ""});
    }
    return without_empty_columns(std::move(table));
}

void add_terms(Document& document, const Attribution& attribution, const Series& series) {
    if (attribution.terms.empty() || attribution.step) return;
    Table table{{"Term", "Estimate (interval)", "Unit", "Peak, against A's time", "Named"}};
    std::vector<FittedTerm> terms = attribution.terms;
    if (attribution.as_messages) terms.push_back(*attribution.as_messages);
    for (const FittedTerm& term : terms) {
        const bool is_twin = attribution.as_messages && term.term == Term::per_message;
        table.rows.push_back({is_twin ? "or per-message" : std::string(name_of(term.term)),
                              estimate_text(term.cost, display_scale(term.term)),
                              term_unit(term.term, series), formatted("{:.1f}%", 100 * term.share),
                              includes(attribution.named, term.term) ? "yes" : "no"});
    }
    document.table(std::move(table));
    if (attribution.by_sign_flips) {
        document.paragraph(
            "Each pair was fitted alone, and the terms' intervals share 5% by sign flips. They say "
            "how well the fit repeats, not how straight the line is.");
    } else if (attribution.misfits.empty() && !attribution.bend && attribution.degrees > 0) {
        document.paragraph(formatted(
            "These are 95% intervals of the fit, whose chi-square is {:.1f} on {} of freedom.",
            attribution.chi_square, count_of(attribution.degrees, "degree")));
    }
}

void add_curves(Document& document, const Study& study, const Comparison& comparison) {
    if (comparison.curves.empty()) return;
    const Footing footing = study.model.footing;
    const bool is_comparable = comparison.matching.is_comparable();

    if (comparison.curves.size() > 1) {
        document.heading(2, "Curves");
        Table table{{"Curve", "Verdict", "Mean speed-up", "B is", "Cost"}};
        for (const CurveResult& curve : comparison.curves) {
            table.rows.push_back(
                {comparison.name_of_curve(*curve.a),
                 is_comparable ? std::string(name_of(curve.verdict)) : "",
                 mean_speedup(curve, footing), change_phrase(curve),
                 curve.attribution.step ? "a step" : std::string(curve.attribution.kind())});
        }
        document.table(without_empty_columns(std::move(table)));
    }
    constexpr std::size_t most_in_full = 6;
    std::vector<const CurveResult*> shown{comparison.leading_curve()};
    for (const CurveResult& curve : comparison.curves) {
        if (curve.has_change() && &curve != shown.front() && shown.size() < most_in_full)
            shown.push_back(&curve);
    }
    for (const CurveResult* curve : shown) {
        const bool leads = curve == shown.front();
        const std::string name = comparison.name_of_curve(*curve->a);
        document.heading(2, name == curve_name({}) ? "By size" : name);
        document.paragraph(leads ? formatted("A is `{}` and B is `{}`. The mean speed-up is {}. {}",
                                             comparison.a->name, comparison.b->name,
                                             mean_speedup(*curve, footing),
                                             footing_sentence(study, *curve))
                                 : formatted("B is {}. {} {}", change_phrase(*curve),
                                             cause_sentences(*curve), crossover_sentences(*curve)));
        if (leads) add_sides_figure(document, *curve);
        document.table(size_table(*curve, study));
        add_terms(document, curve->attribution, *curve->a);
        add_fit_figure(document, *curve, footing);
        add_change_figure(document, *curve, footing, leads);
    }
    if (shown.size() < comparison.curves.size())
        document.paragraph("`--only TEST` or `--format json` gives the other curves by size.");
}

void add_comparisons(Document& document, const std::vector<const Comparison*>& comparisons) {
    Table table{{"A", "B", "Verdict", "B is", "Cost"}};
    for (const Comparison* comparison : comparisons) {
        Row& row = table.rows.emplace_back(Row{comparison->a->name, comparison->b->name,
                                               std::string(comparison->verdict_name()), "", ""});
        const CurveResult* curve = comparison->leading_curve();
        if (curve == nullptr) continue;
        row[3] = change_phrase(*curve);
        if (comparison->curves.size() > 1)
            row[3] += formatted(" in {}", comparison->name_of_curve(*curve->a));
        row[4] = curve->attribution.step ? "a step" : curve->attribution.kind();
    }
    document.table(std::move(table));
}

void add_two_by_two(Document& document, const Study& study) {
    const TwoByTwo& square = *study.two_by_two;
    document.heading(2, "Two by two");
    std::vector<const Comparison*> rows;
    for (const auto& factor : square.effects) rows.insert(rows.end(), {&factor[0], &factor[1]});
    if (study.comparisons.size() > rows.size()) rows.push_back(&study.comparisons.back());
    add_comparisons(document, rows);
    for (const Interaction& interaction : square.interactions) {
        if (!interaction.is_shown) continue;
        document.heading(3, formatted("What both cost in {}, beyond the sum of each alone",
                                      square.effects[0][0].name_of_curve(*interaction.baseline)));
        Table table{{"Size", "In time, \u00b5s", "In ratios"}};
        for (const ContrastAtSize& at : interaction.sizes)
            table.rows.push_back({size_text(at.cost.size, *interaction.baseline),
                                  estimate_text({at.cost.difference}),
                                  change_text(at.slowdown.estimate)});
        document.table(std::move(table));
        add_terms(document, interaction.attribution, *interaction.baseline);
    }
}

void add_conditions(Document& document, const Comparison& comparison) {
    const Matching& matching = comparison.matching;
    document.heading(2, "Conditions");
    Table table{{"Differs", "A", "B", "Counts as"}};
    for (const Difference& difference : matching.differences)
        table.rows.push_back({difference.name, difference.a, difference.b,
                              std::string(name_of(difference.standing))});
    if (!table.rows.empty()) document.table(std::move(table));
    Row same;
    Labels alike = matching.same;
    if (const CurveResult* lead = comparison.leading_curve()) {
        for (const auto& label : lead->a->labels) {
            const auto has_it = [&](const CurveResult& curve) {
                return includes(curve.a->labels, label) && includes(curve.b->labels, label);
            };
            if (std::ranges::all_of(comparison.curves, has_it)) alike.insert(label);
        }
    }
    for (const auto& [name, value] : alike) {
        if (!name.starts_with("--") && name != "proof")
            same.push_back(formatted("{} {}", name, value));
    }
    if (!same.empty()) document.paragraph(formatted("The same: {}.", join(same, "; ")));
    Row unknown = matching.unknown;
    std::ranges::replace(unknown, std::string(condition::gigabyte),
                         "the meaning of GB (taken as 10^9 bytes)");
    if (!unknown.empty())
        document.paragraph(formatted("Unknown, and so not checked: {}.", list_of(unknown)));
}

}  // namespace

double erasing_noise(const ContrastAtSize& at) {
    return std::abs(at.cost.difference) / (2 * std::hypot(at.times[0], at.times[1]));
}

Document study_document(const Study& study) {
    const Comparison& lead = study.lead();
    Document document;
    document.heading(1, "Comparison");
    document.paragraph(verdict_sentences(study, lead));
    if (lead.matching.is_comparable()) {
        for (const auto sentences : {cause_sentences, crossover_sentences}) {
            if (lead.verdict != ChangeVerdict::equivalent)
                document.paragraph(sentences(*lead.leading_curve()));
        }
        document.paragraph(interaction_sentences(study));
    } else {
        add_conditions(document, lead);
    }
    if (study.comparisons.size() > 1 && !(study.two_by_two && study.comparisons.size() > 4)) {
        document.heading(2, "Variants");
        std::vector<const Comparison*> rows;
        for (const Comparison& comparison : study.comparisons) rows.push_back(&comparison);
        add_comparisons(document, rows);
    }
    add_curves(document, study, lead);
    if (study.two_by_two) add_two_by_two(document, study);
    if (lead.matching.is_comparable()) add_conditions(document, lead);
    add_findings(document, study.findings);
    return document;
}

}  // namespace shmemtune::compare
