#include "experiment/compare/study.h"

#include <cmath>

#include "experiment/compare/caveats.h"
#include "experiment/compare/gaps.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::compare {
namespace {

using SidePair = std::pair<std::size_t, std::size_t>;

/// By factor, then by the other's level.
constexpr std::array<SidePair, 4> simple_effects{{{0, 2}, {1, 3}, {0, 1}, {2, 3}}};

void check_size(const Variants& variants) {
    constexpr std::size_t most_curves = 1000;
    constexpr std::size_t most_points = 20'000;
    constexpr std::size_t most_launches = 1000;
    for (const Side& side : variants.sides) {
        std::size_t points = 0;
        std::size_t launches = 0;
        for (const Series& series : side.series) {
            points += series.sizes.size();
            for (const auto& [size, own] : series.sizes) launches = std::max(launches, own.size());
        }
        if (side.series.size() > most_curves || points > most_points || launches > most_launches) {
            throw InputError(side.name, 0,
                             formatted("is over the limit of {} curves, {} points or {} launches",
                                       most_curves, most_points, most_launches));
        }
    }
}

void check_only(const Variants& variants, const MatchRules& rules) {
    std::vector<std::string> names;
    for (const Side& side : variants.sides) {
        for (const Series& series : side.series) {
            if (is_wanted(series, rules)) return;
            add_once(names, curve_name(series.labels));
        }
    }
    throw UserError(formatted("--only '{}' picks no curve of these: {}", join(rules.only, ","),
                              list_of(names)));
}

NoiseModel noise_model(const Variants& variants, const std::vector<Comparison>& comparisons,
                       const CompareSettings& settings) {
    constexpr std::size_t least_pairs = 6;
    std::size_t rounds = 0;
    for (const Side& side : variants.sides) {
        for (const Series& series : side.series) {
            for (const auto& [size, launches] : series.sizes)
                rounds = std::max(rounds, launches.rbegin()->first + 1);
        }
    }
    if (variants.interleaved && rounds >= least_pairs) return {Footing::pairs, 0, rounds};
    const auto has_spread = [&](const Side* side) {
        return std::ranges::any_of(side->series, [](const Series& series) {
            return std::ranges::any_of(series.sizes, [](const auto& size) {
                return size.second.size() > 1 || size.second.begin()->second.scatter;
            });
        });
    };
    const bool all_have = std::ranges::all_of(comparisons, [&](const Comparison& comparison) {
        return has_spread(comparison.a) && has_spread(comparison.b);
    });
    return {all_have || settings.noise ? Footing::launches : Footing::medians,
            settings.noise.value_or(default_noise), rounds};
}

std::vector<Comparison> matched(const Variants& variants, std::span<const SidePair> pairs,
                                const CompareSettings& settings) {
    std::vector<Comparison> comparisons;
    for (const auto& [a, b] : pairs) {
        const Side& first = variants.sides[a];
        const Side& second = variants.sides[b];
        comparisons.push_back({&first, &second, match(first, second, settings.rules)});
    }
    return comparisons;
}

bool is_two_by_two(const Variants& variants) {
    return variants.factors.size() == 2 && variants.sides.size() == 4;
}

std::vector<SidePair> pairs_to_judge(const Variants& variants, const Picks& picks) {
    if (picks.b) return {{picks.a.value_or(*picks.b == 0 ? 1 : 0), *picks.b}};
    std::vector<SidePair> pairs;
    if (is_two_by_two(variants) && !picks.a) {
        pairs.assign(simple_effects.begin(), simple_effects.end());
        pairs.emplace_back(0, 3);
        return pairs;
    }
    for (std::size_t b = 0; b < variants.sides.size(); ++b) {
        if (b != picks.a.value_or(0)) pairs.emplace_back(picks.a.value_or(0), b);
    }
    return pairs;
}

const Series* partner_of(const Series* a, const Comparison& comparison) {
    for (const auto& [first, second] : comparison.matching.curves) {
        if (first == a) return second;
    }
    return nullptr;
}

std::vector<Interaction> interactions_of(const TwoByTwo& square, const Study& whole) {
    std::vector<Interaction> interactions;
    std::vector<Contrast> contrasts;
    for (const CurveResult& curve : square.effects[0][0].curves) {
        const Series* second_only = partner_of(curve.a, square.effects[1][0]);
        const Series* both = partner_of(second_only, square.effects[0][1]);
        if (both == nullptr || !curve.has_times()) continue;
        Contrast contrast({{curve.a, 1}, {curve.b, -1}, {second_only, -1}, {both, 1}}, whole.model,
                          whole.settings.chunk);
        if (contrast.sizes.empty()) continue;
        interactions.push_back({curve.a, contrast.sizes});
        contrasts.push_back(std::move(contrast));
    }
    std::vector<const Contrast*> family;
    for (const Contrast& contrast : contrasts) family.push_back(&contrast);
    const auto intervals = simultaneous_intervals(family, whole.model);
    for (std::size_t i = 0; i < interactions.size(); ++i) {
        Interaction& interaction = interactions[i];
        interaction.slowdown = lone_interval(contrasts[i].mean);
        interaction.in_ratios_too = std::ranges::any_of(intervals[i], [&](const Estimate& ratio) {
            return ratio.excludes_zero() &&
                   std::abs(ratio.estimate) > std::log1p(whole.settings.threshold);
        });
        contrasts[i].rules.differs =
            std::ranges::any_of(interaction.sizes, [&](const ContrastAtSize& at) {
                return std::abs(at.cost.difference) >
                       std::max(3 * at.cost.deviation, whole.settings.threshold * at.cost.time);
            });
        interaction.attribution = attribute(contrasts[i].costs(), contrasts[i].rules);
        interaction.is_shown = !interaction.attribution.named.empty() ||
                               (contrasts[i].rules.differs && interaction.in_ratios_too);
    }
    return interactions;
}

TwoByTwo two_by_two_of(const Study& whole, bool effects_are_judged) {
    std::vector<Comparison> effects = whole.comparisons;
    if (!effects_are_judged) {
        effects = matched(*whole.variants, simple_effects, whole.settings);
        judge(effects, whole.model, whole.settings);
    }
    TwoByTwo square{{{{effects[0], effects[1]}, {effects[2], effects[3]}}}};
    square.interactions = interactions_of(square, whole);
    return square;
}

double size_of_change(const Comparison& comparison) {
    return comparison.curves.empty() ? 0 : std::abs(comparison.leading_curve()->slowdown.estimate);
}

/// The gravest. Among equals, an interaction shows best in the factor that does least alone.
std::size_t leading_comparison(const Study& whole, bool covers_square) {
    std::optional<std::size_t> cleanest;
    if (covers_square &&
        std::ranges::any_of(whole.two_by_two->interactions, [](const Interaction& one) {
            return one.is_shown && one.in_ratios_too;
        }))
        cleanest =
            size_of_change(whole.comparisons[0]) <= size_of_change(whole.comparisons[2]) ? 1 : 3;
    const auto weight = [&](const Comparison& comparison) {
        const bool is_cleanest = cleanest && &comparison == &whole.comparisons[*cleanest];
        return std::tuple(comparison.matching.is_comparable() ? gravity_of(comparison.verdict) : 4,
                          is_cleanest, size_of_change(comparison));
    };
    return std::ranges::max_element(whole.comparisons, {}, weight) - whole.comparisons.begin();
}

}  // namespace

Study study(const Variants& variants, const Picks& picks, const CompareSettings& settings) {
    check_size(variants);
    if (!settings.rules.only.empty()) check_only(variants, settings.rules);
    Study whole{&variants, settings};
    whole.comparisons = matched(variants, pairs_to_judge(variants, picks), settings);
    whole.model = noise_model(variants, whole.comparisons, settings);
    judge(whole.comparisons, whole.model, settings);
    const bool covers_square = is_two_by_two(variants) && !picks.a && !picks.b;
    if (is_two_by_two(variants)) whole.two_by_two = two_by_two_of(whole, covers_square);
    // What failed to run might have been the regression.
    for (Comparison& comparison : whole.comparisons) {
        comparison.gaps = gaps_of(comparison, variants.findings, settings.rules);
        if (!comparison.gaps.empty() && comparison.verdict != ChangeVerdict::worse)
            comparison.verdict = ChangeVerdict::inconclusive;
    }
    whole.leading = leading_comparison(whole, covers_square);
    whole.findings = merged(caveats_of(whole), findings_of_inputs(whole));
    return whole;
}

}  // namespace shmemtune::compare
