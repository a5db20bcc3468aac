#include "experiment/workload/outcome.h"

#include <cmath>
#include <ranges>

#include "experiment/workload/choice.h"
#include "experiment/workload/standings.h"
#include "stats/max_t.h"
#include "stats/quantile.h"

namespace shmemtune::tune::workload {
namespace {

constexpr double confirmation_level = 0.05;

/// The speeds of the confirmation's whole rounds. A run that is unfinished has none, since whoever
/// stopped it may have looked at them.
class FreshSpeeds {
public:
    FreshSpeeds(const Record& record, const Choice& choice) {
        if (!record.is_finished) return;
        int launches = 0;
        for (const Batch& batch : record.batches | std::views::drop(choice.first_batch)) {
            if (!batch.is_whole()) continue;
            ++launches;
            for (const Reading& reading : batch.readings | std::views::drop(1)) {
                if (reading.fate == Fate::measured)
                    speeds_[{reading.size, reading.shape}][batch.round] = reading.speed;
            }
        }
        rounds_ = choice.splits ? launches / 2 : launches;
    }

    [[nodiscard]] int rounds() const { return rounds_; }

    [[nodiscard]] std::optional<double> median(std::int64_t size, const Shape& shape) const {
        const std::vector<double> values = present_values(by_round(size, shape));
        return values.empty() ? std::nullopt : std::optional(median_value(values));
    }

    [[nodiscard]] RoundDifferences gains(std::int64_t size, const Shape& from,
                                         const Shape& to) const {
        const RoundDifferences before = by_round(size, from);
        RoundDifferences gains = by_round(size, to);
        for (int round = 0; round < rounds_; ++round) {
            gains[round] = gains[round] && before[round]
                               ? std::optional(std::log(*gains[round] / *before[round]))
                               : std::nullopt;
        }
        return gains;
    }

private:
    [[nodiscard]] RoundDifferences by_round(std::int64_t size, const Shape& shape) const {
        RoundDifferences values(rounds_);
        if (const auto found = speeds_.find({size, shape}); found != speeds_.end()) {
            for (const auto& [round, speed] : found->second) {
                if (round >= 0 && round < rounds_) values[round] = speed;
            }
        }
        return values;
    }

    std::map<std::pair<std::int64_t, Shape>, std::map<int, double>> speeds_;
    int rounds_ = 0;
};

/// At one level for all of them together.
std::vector<PairedVerdict> judge_together(const std::vector<RoundDifferences>& gains,
                                          double threshold) {
    const auto ranges = simultaneous_shifts(gains, confirmation_level);
    std::vector<PairedVerdict> verdicts;
    for (std::size_t i = 0; i < gains.size(); ++i) {
        const std::vector<double> values = present_values(gains[i]);
        PairedVerdict& judged = verdicts.emplace_back(
            PairedVerdict{.pairs = values.size(), .level = confirmation_level});
        if (!ranges[i]) continue;
        const auto [low, high] = *ranges[i];
        judged.speedup = {std::exp(central_shift(values)), std::exp(low), std::exp(high)};
        const double margin = std::log1p(threshold);
        judged.verdict = high < -margin || (high < 0 && low < -margin) ? ChangeVerdict::worse
                         : high <= margin                              ? ChangeVerdict::equivalent
                         : low > 0                                     ? ChangeVerdict::better
                                   : ChangeVerdict::inconclusive;
    }
    return verdicts;
}

std::optional<SizeOutcome> figures_of(const Record& record, const Picks& picks,
                                      const FreshSpeeds& fresh) {
    const Standings standings(record, picks.size);
    const auto rate = [&](const std::optional<Shape>& shape) -> std::optional<Rated> {
        const auto speed = !shape               ? std::nullopt
                           : fresh.rounds() > 0 ? fresh.median(picks.size, *shape)
                                                : standings.speed(*shape);
        return speed ? std::optional(Rated{*shape, *speed}) : std::nullopt;
    };
    std::vector<Rated> allowed;
    for (const Shape& shape : picks.shapes()) {
        if (const auto rated = rate(shape); rated && record.request.allows(shape))
            allowed.push_back(*rated);
    }
    if (!rate(baseline) || allowed.empty()) return std::nullopt;
    SizeOutcome size{.size = picks.size,
                     .allowed = allowed,
                     .base = *rate(baseline),
                     .lead = rate(picks.winner).value_or(*rate(baseline)),
                     .peak = std::ranges::max(allowed, {}, &Rated::speed),
                     .plain = rate(picks.plain),
                     .staged = rate(picks.staged),
                     .unlimited = rate(picks.unlimited),
                     .memcpy_speed = fresh.median(picks.size, yardstick),
                     .policy_cost = standings.policy_cost(),
                     .is_cached = !record.request.rotates && picks.size < record.machine->l2_bytes};
    std::erase_if(allowed,
                  [&](const Rated& one) { return one.speed < lean_share * size.peak.speed; });
    size.lean = std::ranges::min(
        allowed, {}, [](const Rated& one) { return std::pair(one.shape.ctas, -one.speed); });
    return size;
}

Faster faster_of(const PairedVerdict& judged, double threshold) {
    if (!judged.speedup) return Faster::unknown;
    const Speedup& gain = *judged.speedup;
    return gain.low > 1.0 && gain.estimate > 1 + threshold          ? Faster::tma
           : gain.high < 1.0 && gain.estimate < 1 / (1 + threshold) ? Faster::plain
                                                                    : Faster::neither;
}

void add_verdicts(Outcome& outcome, const Request& request, const Choice& choice,
                  const FreshSpeeds& fresh) {
    std::vector<RoundDifferences> gains;
    std::vector<RoundDifferences> tma_gains;
    for (const SizeOutcome& size : outcome.sizes) {
        const bool is_tested = choice.only_size.value_or(size.size) == size.size;
        gains.push_back(is_tested && size.lead.shape != baseline
                            ? fresh.gains(size.size, baseline, size.lead.shape)
                            : RoundDifferences());
        tma_gains.push_back(is_tested && size.plain && size.staged
                                ? fresh.gains(size.size, size.plain->shape, size.staged->shape)
                                : RoundDifferences());
    }
    const auto verdicts = judge_together(gains, request.threshold);
    const auto tma_verdicts = judge_together(tma_gains, request.threshold);
    for (std::size_t i = 0; i < outcome.sizes.size(); ++i) {
        SizeOutcome& size = outcome.sizes[i];
        size.gain = verdicts[i];
        size.tma_gain = tma_verdicts[i];
        size.faster = faster_of(size.tma_gain, request.threshold);
        size.best = size.is_confirmed() || !request.allows(baseline) ? size.lead : size.base;
    }
}

/// The search can misjudge a candidate that the confirmation times too.
struct Challenge {
    std::int64_t size = 0;
    Rated* pick = nullptr;
    Rated rival;
};

/// Each rival that is shown to be faster by more than `margin` takes the place of its pick. True
/// if one did.
bool replace_overtaken(const std::vector<Challenge>& challenges, double margin,
                       const FreshSpeeds& fresh) {
    std::vector<RoundDifferences> gains;
    gains.reserve(challenges.size());
    for (const auto& [size, pick, rival] : challenges) {
        gains.push_back(rival.shape != pick->shape ? fresh.gains(size, pick->shape, rival.shape)
                                                   : RoundDifferences());
    }
    const auto verdicts = judge_together(gains, margin);
    bool has_replaced = false;
    for (std::size_t i = 0; i < verdicts.size(); ++i) {
        if (!verdicts[i].speedup || verdicts[i].speedup->low <= 1 + margin) continue;
        *challenges[i].pick = challenges[i].rival;
        has_replaced = true;
    }
    return has_replaced;
}

/// Else a route could seem to win because the other's pick was a poor one.
std::vector<Challenge> challenges_within(Path route, Outcome& outcome) {
    std::vector<Challenge> challenges;
    for (SizeOutcome& size : outcome.sizes) {
        std::optional<Rated>& pick = route == Path::plain ? size.plain : size.staged;
        if (!pick) continue;
        const auto speed_on_route = [&](const Rated& one) {
            return one.shape.route == route ? one.speed : 0;
        };
        challenges.push_back(
            {size.size, &*pick, std::ranges::max(size.allowed, {}, speed_on_route)});
    }
    return challenges;
}

/// Only a confirmed lead gives way, so that this is no second chance of a false gain.
std::vector<Challenge> challenges_to_leads(Outcome& outcome) {
    std::vector<Challenge> challenges;
    for (SizeOutcome& size : outcome.sizes) {
        if (size.is_confirmed()) challenges.push_back({size.size, &size.lead, size.peak});
    }
    return challenges;
}

}  // namespace

std::vector<TmaRange> tma_ranges(const std::vector<SizeOutcome>& sizes) {
    std::vector<TmaRange> ranges;
    std::optional<std::int64_t> previous;
    for (const SizeOutcome& size : sizes) {
        if (size.faster == Faster::unknown) continue;
        const bool is_inside = !ranges.empty() && !ranges.back().until;
        if (size.faster == Faster::plain && is_inside) ranges.back().until = size.size;
        if (size.faster == Faster::tma && !is_inside) ranges.push_back({previous, size.size});
        if (size.faster == Faster::tma) ranges.back().last = size.size;
        previous = size.size;
    }
    return ranges;
}

const SizeOutcome* Outcome::headline() const {
    const auto found =
        std::ranges::find_if(sizes.rbegin(), sizes.rend(), &SizeOutcome::is_confirmed);
    return found != sizes.rend() ? &*found : sizes.empty() ? nullptr : &sizes.back();
}

Outcome judge(const Record& record) {
    if (record.fault_of(baseline)) return {.cannot_run = true};
    if (!record.machine) {
        const bool has_failed = !record.batches.empty() && !record.batches.back().problem.empty();
        return {.cannot_run = has_failed, .is_withheld = !has_failed};
    }
    const Choice choice =
        record.is_finished && !record.choices.empty() ? record.choices.back() : choose(record, 0);
    const FreshSpeeds fresh(record, choice);
    Outcome outcome{.rounds = fresh.rounds(), .splits = choice.splits};
    for (const Picks& picks : choice.picks) {
        if (const auto size = figures_of(record, picks, fresh)) outcome.sizes.push_back(*size);
    }
    for (const Path route : {Path::plain, Path::staged})
        replace_overtaken(challenges_within(route, outcome), 0, fresh);
    add_verdicts(outcome, record.request, choice, fresh);
    if (replace_overtaken(challenges_to_leads(outcome), record.request.threshold, fresh))
        add_verdicts(outcome, record.request, choice, fresh);
    const bool has_searched = std::ranges::any_of(record.batches, [](const Batch& batch) {
        return batch.phase != Phase::probe && batch.phase != Phase::confirm && batch.is_whole();
    });
    const bool is_in_doubt = !has_searched || outcome.sizes.size() < choice.picks.size() ||
                             std::ranges::any_of(outcome.sizes, &SizeOutcome::is_open);
    outcome.is_withheld =
        !record.is_finished ||
        (is_in_doubt && std::ranges::none_of(outcome.sizes, &SizeOutcome::is_confirmed));
    return outcome;
}

Assignments settings_for(const Record& record, const Outcome& outcome) {
    const auto stages = [](const SizeOutcome& size) {
        return size.best.shape.route == Path::staged;
    };
    if (outcome.is_withheld || std::ranges::none_of(outcome.sizes, stages)) return {};
    const std::string& own = record.request.own_policy;
    return {{tma_policy, own.empty() ? tma_enabled : own}};
}

}  // namespace shmemtune::tune::workload
