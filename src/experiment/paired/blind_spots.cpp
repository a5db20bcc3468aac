#include "experiment/paired/blind_spots.h"

#include <numeric>

#include "stats/quantile.h"
#include "support/format.h"

namespace shmemtune {
namespace {

constexpr double least_spike = 2;

std::vector<ArmLaunch> timed_launches(const PairedResult& runs, std::size_t arm) {
    std::vector<ArmLaunch> timed = runs.launches;
    std::erase_if(timed, [&](const ArmLaunch& launch) {
        return launch.arm != arm || launch.round == 0 || !launch.value || launch.is_set_aside;
    });
    return timed;
}

}  // namespace

std::optional<MissingMatches> missing_matches(const PairedResult& runs,
                                              const ContrastResult& seen) {
    const Contrast& contrast = seen.contrast;
    const auto count = [&](const ArmLaunch& launch) {
        const std::size_t column = contrast.figure ? *contrast.figure + 1 : 0;
        return column < launch.matches.size() ? launch.matches[column] : 0;
    };
    for (const auto& [arm, other] : {std::pair(contrast.candidate, contrast.baseline),
                                     std::pair(contrast.baseline, contrast.candidate)}) {
        const auto own = timed_launches(runs, arm);
        const auto others = timed_launches(runs, other);
        if (own.empty() || others.empty()) break;
        const auto [fewest, most] = std::ranges::minmax(own, {}, count);
        const auto [low, high] = std::ranges::minmax(others, {}, count);
        // Where the count varies anyway, only ranges that lie apart mean something.
        if (count(count(low) == count(high) ? fewest : most) >= count(low)) continue;
        const ChangeVerdict verdict = seen.judged.verdict;
        return MissingMatches{
            formatted("{} matched {} times in a launch of {}, and only {} in one of {}",
                      contrast.figure ? "a guard" : "the metric", count(low), runs.arms[other],
                      count(fewest), runs.arms[arm]),
            fewest.log,
            arm == contrast.candidate
                ? verdict != ChangeVerdict::worse
                : verdict == ChangeVerdict::worse ||
                      (verdict == ChangeVerdict::equivalent && !contrast.seeks_only_loss)};
    }
    return std::nullopt;
}

std::optional<OneSidedSpikes> one_sided_spikes(const PairedResult& runs, const Contrast& contrast,
                                               const OutcomeMetric& metric) {
    const auto costs_of = [&](std::size_t arm) {
        std::vector<double> costs = runs.values_of(arm);
        for (double& cost : costs) cost = metric.speedup(cost, 1);
        return costs;
    };
    const auto spikes_in = [](const std::vector<double>& costs) {
        const double limit = least_spike * median_value(costs);
        return std::ranges::count_if(costs, [&](double cost) { return cost > limit; });
    };
    const auto mean = [](const std::vector<double>& costs) {
        return std::accumulate(costs.begin(), costs.end(), 0.0) / static_cast<double>(costs.size());
    };
    const std::vector<double> before = costs_of(contrast.baseline);
    const std::vector<double> after = costs_of(contrast.candidate);
    if (before.empty() || after.empty() || spikes_in(before) > 0 || spikes_in(after) == 0)
        return std::nullopt;
    const auto worst = std::ranges::max_element(after);
    const double loss = mean(after) / mean(before);
    return OneSidedSpikes{
        formatted(
            "{} of {}'s {} launches took up to {:.3g} times its median, and none of {}'s did{}",
            spikes_in(after), runs.arms[contrast.candidate], after.size(),
            *worst / median_value(after), runs.arms[contrast.baseline],
            loss > 1 ? formatted("; by the mean it is {:.3g} times as slow", loss) : ""),
        timed_launches(runs, contrast.candidate)[worst - after.begin()].log,
        spikes_in(after) > 1 && loss > 1};
}

bool loss_stays_open(const PairedVerdict& side, double threshold, double speedup) {
    const auto& ratio = side.speedup;
    if (!ratio || !ratio->low) return true;
    return !rules_out_loss(side, threshold) &&
           (ratio->estimate <= 1 / (1 + threshold) || *ratio->low * speedup < 1);
}

}  // namespace shmemtune
