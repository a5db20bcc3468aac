#include "experiment/paired/paired_run.h"

#include <cmath>
#include <random>
#include <set>
#include <utility>

#include "experiment/paired/launch_reader.h"
#include "stats/quantile.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/process.h"
#include "support/readable_number.h"
#include "support/shuffle.h"

namespace shmemtune {
namespace {

constexpr double single_look_level = 0.05;

class Rounds {
public:
    Rounds(ArmRunner& runner, const std::vector<Arm>& arms, const std::vector<Contrast>& contrasts,
           const PairedSettings& settings, const RoundWatcher& watcher)
        : runner_(runner),
          arms_(arms),
          settings_(settings),
          watcher_(watcher),
          random_(settings.seed),
          reader_(settings) {
        for (const Arm& arm : arms) result_.arms.push_back(arm.name);
        for (const Contrast& contrast : contrasts) {
            open_.insert(result_.contrasts.size());
            result_.contrasts.push_back({contrast});
        }
    }

    PairedResult run() && {
        try {
            for (int round = 1 - settings_.warm_ups; close_what_cannot_go_on(); ++round) {
                play(std::max(round, 0));
                if (watcher_ && watcher_(result_)) abandon("it was no longer needed");
            }
        } catch (const RunBroken&) {
            abandon("the run is unfinished");
            if (watcher_) watcher_(result_);
            throw;
        }
        return std::move(result_);
    }

private:
    [[nodiscard]] PairedVerdict judged(const ContrastResult& tally) const {
        return judge_pairs(tally.gains, settings_.threshold_of(tally.contrast.figure),
                           settings_.pairs ? single_look_level : level_of_look(tally.gains.size()));
    }

    [[nodiscard]] std::vector<std::size_t> needed_arms() const {
        std::set<std::size_t> needed;
        for (const std::size_t index : open_) {
            const Contrast& contrast = result_.contrasts[index].contrast;
            needed.insert({contrast.baseline, contrast.candidate});
        }
        return {needed.begin(), needed.end()};
    }

    void close(std::size_t index, const std::string& reason) {
        if (open_.erase(index) == 0) return;
        ContrastResult& tally = result_.contrasts[index];
        tally.judged = judged(tally);
        tally.cut_short = reason;
    }

    /// This is no planned look, so it gives an estimate and no verdict.
    void abandon(const std::string& reason) {
        for (const std::size_t index : std::exchange(open_, {})) {
            ContrastResult& tally = result_.contrasts[index];
            tally.judged = judge_pairs(tally.gains, 0, single_look_level);
            tally.judged.verdict = ChangeVerdict::inconclusive;
            if (tally.judged.speedup) tally.judged.speedup = {tally.judged.speedup->estimate};
            tally.cut_short = reason;
        }
    }

    /// Returns whether any contrast is still open.
    bool close_what_cannot_go_on() {
        for (const std::size_t index : std::set(open_)) {
            const Contrast& contrast = result_.contrasts[index].contrast;
            for (const std::size_t arm : {contrast.baseline, contrast.candidate}) {
                const auto failures = result_.failures_of(arm);
                if (std::ssize(failures) >= settings_.most_failures)
                    close(index, formatted("{} failed {}", arms_[arm].name,
                                           count_of(failures.size(), "time")));
            }
        }
        if (settings_.budget &&
            settings_.spent + std::ssize(result_.launches) + std::ssize(needed_arms()) >
                *settings_.budget) {
            for (const std::size_t index : std::set(open_))
                close(index, formatted("--budget {} was spent", *settings_.budget));
        }
        return !open_.empty();
    }

    void play(int round) {
        std::vector<std::size_t> order = needed_arms();
        shuffle_portably(order, random_);
        const int sitting_before = sitting_;
        const std::size_t first = result_.launches.size();
        for (const std::size_t arm : order) launch(arm, round);
        if (round == 0) return;
        std::vector<const ArmLaunch*> of_arm(arms_.size());
        for (ArmLaunch& launched : std::span(result_.launches).subspan(first)) {
            launched.is_set_aside = first > 0 && sitting_ != sitting_before;
            if (launched.value && !launched.is_set_aside) of_arm[launched.arm] = &launched;
        }
        for (const std::size_t index : std::set(open_)) {
            ContrastResult& tally = result_.contrasts[index];
            const ArmLaunch* baseline = of_arm[tally.contrast.baseline];
            const ArmLaunch* candidate = of_arm[tally.contrast.candidate];
            if (baseline == nullptr || candidate == nullptr) continue;
            tally.gains.push_back(gain(*baseline, *candidate, tally.contrast.figure));
            if (is_settled(tally)) close(index, "");
        }
    }

    [[nodiscard]] double gain(const ArmLaunch& baseline, const ArmLaunch& candidate,
                              std::optional<std::size_t> figure) const {
        if (!figure) return std::log(settings_.metric.speedup(*baseline.value, *candidate.value));
        return reader_.gain(*figure, baseline.figures[*figure], candidate.figures[*figure]);
    }

    [[nodiscard]] bool is_settled(const ContrastResult& tally) const {
        if (settings_.pairs) return std::ssize(tally.gains) >= *settings_.pairs;
        if (!is_planned_look(tally.gains.size())) return false;
        const PairedVerdict look = judged(tally);
        const double threshold = settings_.threshold_of(tally.contrast.figure);
        if (tally.gains.size() >= most_pairs) return true;
        if (tally.contrast.seeks_whole_gain && look.verdict == ChangeVerdict::better)
            return is_gain(look, threshold);
        return look.verdict != ChangeVerdict::inconclusive ||
               (tally.contrast.seeks_only_loss && rules_out_loss(look, threshold));
    }

    void launch(std::size_t arm, int round) {
        const CheckedOutput checked = run_and_check(
            runner_, arms_[arm], round == 0 ? "warm-up" : formatted("round {}", round), settings_);
        sitting_ = std::max(sitting_, checked.output.sitting);
        ArmLaunch launched{arm, round, {}, checked.failure, false, checked.log};
        launched.failure_kind = checked.failure_kind;
        if (launched.failure.empty()) {
            launched.failure = reader_.read(checked.output, launched);
            result_.units = reader_.units();
            launched.lacks_only_metric = !launched.failure.empty();
        }
        result_.launches.push_back(std::move(launched));
    }

    ArmRunner& runner_;
    const std::vector<Arm>& arms_;
    const PairedSettings& settings_;
    const RoundWatcher& watcher_;
    std::mt19937 random_;
    LaunchReader reader_;
    std::set<std::size_t> open_;  ///< Of the contrasts.
    int sitting_ = 0;
    PairedResult result_;
};

FailureKind failure_kind_of(const ArmOutput& output, FailureKind if_not_found) {
    if (output.timed_out) return FailureKind::timeout;
    return output.status == CommandResult::not_found ? if_not_found : FailureKind::other;
}

}  // namespace

std::vector<double> PairedResult::values_of(std::size_t arm,
                                            std::optional<std::size_t> figure) const {
    std::vector<double> values;
    for (const ArmLaunch& launch : launches) {
        if (launch.arm == arm && launch.round > 0 && launch.value && !launch.is_set_aside)
            values.push_back(figure ? launch.figures[*figure] : *launch.value);
    }
    return values;
}

std::string PairedResult::median_text(std::size_t arm, std::optional<std::size_t> figure) const {
    const std::vector<double> values = values_of(arm, figure);
    if (values.empty()) return "none";
    const std::size_t column = figure ? *figure + 1 : 0;
    const std::string unit = column < units.size() ? units[column].sure_name() : "";
    return formatted("{}{}{}", readable_number(median_value(values)), unit.empty() ? "" : " ",
                     unit);
}

std::vector<ArmLaunch> PairedResult::failures_of(std::size_t arm) const {
    std::vector<ArmLaunch> failures;
    for (const ArmLaunch& launch : launches) {
        if (launch.arm == arm && !launch.value) failures.push_back(launch);
    }
    return failures;
}

bool is_gain(const PairedVerdict& judged, double threshold) {
    return judged.verdict == ChangeVerdict::better &&
           judged.speedup->estimate >= (1 + threshold) * (1 - 1e-9);
}

bool is_loss(const PairedVerdict& judged, double threshold) {
    return judged.verdict == ChangeVerdict::worse &&
           judged.speedup->estimate <= 1 / (1 + threshold);
}

bool rules_out_loss(const PairedVerdict& judged, double threshold) {
    return judged.speedup && judged.speedup->low && *judged.speedup->low >= 1 / (1 + threshold);
}

double log_change(double before, double after) {
    if (before == after) return 0;
    if (before > 0 && after > 0) return std::log(after / before);
    if (before < 0 && after < 0) return std::log(before / after);
    // To or from nothing is a change past any threshold.
    return std::copysign(std::log(1e9), after - before);
}

CheckedOutput run_and_check(ArmRunner& runner, const Arm& arm, const std::string& purpose,
                            const PairedSettings& settings) {
    const ArmOutput output = runner.run(arm, purpose, settings.limit);
    Arm check = arm;
    check.command = arm.check.empty() ? settings.check.value_or("") : arm.check;
    if (!output.failure().empty() || check.command.empty())
        return {output, output.failure(), output.log,
                failure_kind_of(output, FailureKind::program_not_found)};
    check.input = output.log;
    const ArmOutput checked = runner.run(check, purpose + " check", settings.limit);
    if (checked.failure().empty()) return {output, "", output.log};
    return {output, "failed --check, which " + checked.failure(),
            checked.text.empty() ? output.log : checked.log,
            failure_kind_of(checked, FailureKind::check_not_found)};
}

PairedResult run_paired(ArmRunner& runner, const std::vector<Arm>& arms,
                        const std::vector<Contrast>& contrasts, const PairedSettings& settings,
                        const RoundWatcher& watcher) {
    return Rounds(runner, arms, contrasts, settings, watcher).run();
}

}  // namespace shmemtune
