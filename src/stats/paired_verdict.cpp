#include "stats/paired_verdict.h"

#include <cmath>

#include "stats/sign_flip.h"

namespace shmemtune {
namespace {

struct Look {
    std::size_t pairs;
    double level;
};

constexpr std::array<Look, 3> looks{{{8, 0.01}, {12, 0.015}, {most_pairs, 0.025}}};

}  // namespace

PairedVerdict judge_pairs(std::span<const double> gains, double threshold, double level) {
    PairedVerdict result{.pairs = gains.size(), .level = level};
    if (gains.empty()) return result;
    result.speedup = {std::exp(central_shift(gains))};
    const auto range = plausible_shifts(gains, level);
    if (!range) return result;
    result.speedup->low = std::exp(range->low);
    result.speedup->high = std::exp(range->high);
    const double margin = std::log1p(threshold);
    result.verdict = range->low >= -margin && range->high <= margin ? ChangeVerdict::equivalent
                     : range->low > 0                               ? ChangeVerdict::better
                     : range->high < 0                              ? ChangeVerdict::worse
                                                                    : ChangeVerdict::inconclusive;
    return result;
}

bool is_planned_look(std::size_t pairs) {
    return std::ranges::count(looks, pairs, &Look::pairs) > 0;
}

double level_of_look(std::size_t pairs) {
    double left = 0;
    for (const Look& look : looks) {
        if (look.pairs == pairs) return look.level;
        if (look.pairs > pairs) left += look.level;
    }
    return left;
}

}  // namespace shmemtune
