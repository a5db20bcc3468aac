#include "experiment/paired/paired_run.h"

#include <cmath>
#include <random>
#include <set>
#include <utility>

#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

class Rounds {
public:
    Rounds(ArmRunner& runner, const std::vector<Arm>& arms, const std::vector<Contrast>& contrasts,
           const PairedSettings& settings)
        : runner_(runner), arms_(arms), settings_(settings), random_(settings.seed) {
        for (const Arm& arm : arms) result_.arms.push_back(arm.name);
        for (const Contrast& contrast : contrasts) tallies_.push_back({contrast});
    }

    PairedResult run() && {
        for (int round = 1 - settings_.warm_ups; close_what_cannot_go_on(); ++round)
            play(std::max(round, 0));
        for (const Tally& tally : tallies_)
            result_.contrasts.push_back({tally.contrast, judged(tally), tally.cut_short});
        return std::move(result_);
    }

private:
    struct Tally {
        Contrast contrast;
        std::vector<double> gains;
        bool is_open = true;
        std::string cut_short;
    };

    [[nodiscard]] PairedVerdict judged(const Tally& tally) const {
        return judge_pairs(tally.gains, settings_.threshold, level_of_look(tally.gains.size()));
    }

    [[nodiscard]] std::vector<std::size_t> needed_arms() const {
        std::set<std::size_t> needed;
        for (const Tally& tally : tallies_) {
            if (tally.is_open) needed.insert({tally.contrast.baseline, tally.contrast.candidate});
        }
        return {needed.begin(), needed.end()};
    }

    /// Returns whether any contrast is still open.
    bool close_what_cannot_go_on() {
        const auto close = [](Tally& tally, std::string reason) {
            if (std::exchange(tally.is_open, false)) tally.cut_short = std::move(reason);
        };
        for (Tally& tally : tallies_) {
            for (const std::size_t arm : {tally.contrast.baseline, tally.contrast.candidate}) {
                const auto failures = result_.failures_of(arm);
                if (std::ssize(failures) >= settings_.most_failures)
                    close(tally, formatted("{} failed {}", arms_[arm].name,
                                           count_of(failures.size(), "time")));
            }
        }
        if (settings_.budget &&
            std::ssize(result_.launches) + std::ssize(needed_arms()) > *settings_.budget) {
            for (Tally& tally : tallies_)
                close(tally, formatted("--budget {} was spent", *settings_.budget));
        }
        return !needed_arms().empty();
    }

    void play(int round) {
        std::vector<std::size_t> order = needed_arms();
        // std::shuffle would give a seed another order under another library.
        for (std::size_t i = order.size(); i > 1; --i)
            std::swap(order[i - 1], order[random_() % i]);
        std::vector<std::optional<double>> values(arms_.size());
        for (const std::size_t arm : order) values[arm] = launch(arm, round);
        if (round == 0) return;
        for (Tally& tally : tallies_) {
            const auto& baseline = values[tally.contrast.baseline];
            const auto& candidate = values[tally.contrast.candidate];
            if (!tally.is_open || !baseline || !candidate) continue;
            tally.gains.push_back(std::log(settings_.metric.speedup(*baseline, *candidate)));
            if (!is_planned_look(tally.gains.size())) continue;
            tally.is_open = tally.gains.size() < most_pairs &&
                            judged(tally).verdict == ChangeVerdict::inconclusive;
        }
    }

    std::optional<double> launch(std::size_t arm, int round) {
        const CheckedOutput checked = run_and_check(
            runner_, arms_[arm], round == 0 ? "warm-up" : formatted("round {}", round), settings_);
        const MetricReading reading = checked.failure.empty()
                                          ? settings_.metric.read(checked.output)
                                          : MetricReading{.problem = checked.failure};
        result_.launches.push_back({arm, round, reading.value, reading.problem,
                                    checked.failure.empty() && !reading.value, checked.log});
        return reading.value;
    }

    ArmRunner& runner_;
    const std::vector<Arm>& arms_;
    const PairedSettings& settings_;
    std::mt19937 random_;
    std::vector<Tally> tallies_;
    PairedResult result_;
};

}  // namespace

std::vector<double> PairedResult::values_of(std::size_t arm) const {
    std::vector<double> values;
    for (const ArmLaunch& launch : launches) {
        if (launch.arm == arm && launch.round > 0 && launch.value) values.push_back(*launch.value);
    }
    return values;
}

std::vector<ArmLaunch> PairedResult::failures_of(std::size_t arm) const {
    std::vector<ArmLaunch> failures;
    for (const ArmLaunch& launch : launches) {
        if (launch.arm == arm && !launch.value) failures.push_back(launch);
    }
    return failures;
}

CheckedOutput run_and_check(ArmRunner& runner, const Arm& arm, const std::string& purpose,
                            const PairedSettings& settings) {
    const ArmOutput output = runner.run(arm, purpose, settings.limit);
    if (!output.failure().empty() || !settings.check) return {output, output.failure(), output.log};
    Arm check = arm;
    check.command = *settings.check;
    check.input = output.log;
    const ArmOutput checked = runner.run(check, purpose + " check", settings.limit);
    if (checked.failure().empty()) return {output, "", output.log};
    return {output, "failed --check, which " + checked.failure(),
            checked.text.empty() ? output.log : checked.log};
}

PairedResult run_paired(ArmRunner& runner, const std::vector<Arm>& arms,
                        const std::vector<Contrast>& contrasts, const PairedSettings& settings) {
    return Rounds(runner, arms, contrasts, settings).run();
}

}  // namespace shmemtune
