#include <cmath>

#include "experiment/hypothesis/stages.h"
#include "experiment/paired/speedup_text.h"
#include "stats/quantile.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/readable_number.h"

namespace shmemtune::hypothesis {
namespace {

using Values = std::vector<double>;

/// Counters that repeat this closely need no more than two launches.
constexpr double steady_spread = 0.01;
constexpr std::size_t most_counted_launches = 4;
constexpr std::size_t launches_for_constant_output = 3;

bool goes_up(const Mediator& mediator) {
    return mediator.direction == moves::Direction::up;
}

/// The least change, and a change, as logarithms that are positive in the predicted direction.
double least_step(const Mediator& mediator) {
    return goes_up(mediator) ? std::log1p(mediator.least_change)
                             : -std::log(std::max(1 - mediator.least_change, 1e-6));
}

double step(const Mediator& mediator, double of_a, double of_b) {
    return goes_up(mediator) ? log_change(of_a, of_b) : -log_change(of_a, of_b);
}

CheckStatus status_of_step(const Mediator& mediator, double low, double estimate, double high) {
    const double least = least_step(mediator) * (1 - 1e-9);
    return low > 0 && estimate >= least ? CheckStatus::passed
           : high < least               ? CheckStatus::failed
                                        : CheckStatus::not_run;
}

/// The widest and the narrowest gap between the two sets stand in for an interval.
CheckStatus status_of_ranges(const Mediator& mediator, const Values& a, const Values& b) {
    const auto [least_a, most_a] = std::ranges::minmax(a);
    const auto [least_b, most_b] = std::ranges::minmax(b);
    const auto [low, high] =
        std::minmax({step(mediator, least_a, most_b), step(mediator, most_a, least_b)});
    return status_of_step(mediator, low, step(mediator, median_value(a), median_value(b)), high);
}

double spread_of(const Values& values) {
    const auto [least, most] = std::ranges::minmax(values);
    return log_change(least, most);
}

MediatorResult described(const Mediator& mediator, CheckStatus status, const Values& a,
                         const Values& b, const std::string& log) {
    const double of_a = median_value(a);
    const double of_b = median_value(b);
    const std::string change =
        of_a == 0 ? "" : formatted(" ({:+.3g}%)", (of_b - of_a) / std::abs(of_a) * 100);
    return {
        {status,
         formatted("`{}` went from {} to {}{}{}; predicted: {} {:g}% or more",
                   mediator.reading.text(), readable_number(of_a), readable_number(of_b), change,
                   status == CheckStatus::not_run ? ", which its noise leaves open" : "",
                   name_of(mediator.direction), mediator.least_change * 100),
         log},
        of_a,
        of_b};
}

MediatorResult count_mediator(Lab& lab, const std::vector<Arm>& arms) {
    const Mediator& mediator = lab.request.mediator;
    std::array readings{mediator.reading, mediator.reading};
    readings[Trial::arm_b].kernel = mediator.kernel_of_b;
    std::array<Values, 2> values;
    std::string log;
    for (std::size_t round = 1; round <= most_counted_launches; ++round) {
        // A, B, B, A: drift falls on both alike.
        for (const std::size_t arm : {(round + 1) % 2, round % 2}) {
            const Measured measured =
                lab.measure(arms[arm], readings[arm], formatted("counters {}", round));
            if (!measured.value) {
                return {{CheckStatus::not_run,
                         formatted("in {}: {}", arm == Trial::arm_a ? "A" : "B", measured.problem),
                         measured.log}};
            }
            values[arm].push_back(*measured.value);
            log = measured.log;
        }
        const double noise = std::max(spread_of(values[0]), spread_of(values[1]));
        if (round == 2 && noise <= std::min(steady_spread, least_step(mediator) / 10)) break;
    }
    return described(mediator, status_of_ranges(mediator, values[0], values[1]), values[0],
                     values[1], log);
}

MediatorResult read_mediator_from_output(Lab& lab, const std::vector<Arm>& arms) {
    const Mediator& mediator = lab.request.mediator;
    PairedSettings settings = lab.request.paired;
    settings.metric = {};
    settings.warm_ups = 0;
    settings.most_failures = 1;
    settings.figures = {{"mediator", *mediator.reading.output, goes_up(mediator),
                         std::expm1(least_step(mediator))}};
    const auto is_constant = [](const PairedResult& runs) {
        return std::ranges::all_of(std::array{Trial::arm_a, Trial::arm_b}, [&](std::size_t arm) {
            const Values values = runs.values_of(arm, 0);
            return values.size() >= launches_for_constant_output && spread_of(values) == 0;
        });
    };
    const PairedResult runs =
        lab.run_pairs(arms, {{Trial::arm_a, Trial::arm_b, 0}}, settings, is_constant);
    for (const ArmLaunch& launch : runs.launches) {
        if (launch.value) continue;
        const bool is_of_a = launch.arm == Trial::arm_a;
        lab.trial.faults_b |=
            !is_of_a && !launch.lacks_only_metric && runs.failures_of(Trial::arm_a).empty();
        return {{CheckStatus::not_run, formatted("{} {}", is_of_a ? "A" : "B", launch.failure),
                 launch.log}};
    }
    const Values a = runs.values_of(Trial::arm_a, 0);
    const Values b = runs.values_of(Trial::arm_b, 0);
    const std::string log = runs.launches.empty() ? "" : runs.launches.back().log;
    if (is_constant(runs)) return described(mediator, status_of_ranges(mediator, a, b), a, b, log);
    const auto& ratio = runs.contrasts.front().judged.speedup;
    if (!ratio || !ratio->low) return {{.detail = runs.contrasts.front().cut_short}};
    return described(mediator,
                     status_of_step(mediator, std::log(*ratio->low), std::log(ratio->estimate),
                                    std::log(*ratio->high)),
                     a, b, log);
}

}  // namespace

Objection measure_mediator(Lab& lab) {
    const Mediator& mediator = lab.request.mediator;
    Trial& trial = lab.trial;
    if (lab.request.file.empty()) return std::nullopt;
    const std::vector<Arm> arms{varied(lab.a, " for the mediator", mediator.extras),
                                varied(lab.b, " for the mediator", mediator.extras)};
    trial.mediator = !mediator.reading.is_given()
                         ? MediatorResult{{.detail = "the file names no mediator"}}
                     : mediator.reading.output ? read_mediator_from_output(lab, arms)
                                               : count_mediator(lab, arms);
    const RunCheck& check = trial.mediator.check;
    if (trial.faults_b) {
        trial.results = {CheckStatus::failed, check.detail, check.log};
        return Ruling{ChangeDecision::revert, "experiment-wrong-results",
                      "while the mediator was read, " + check.detail, "Do not use it as it is.",
                      check.log};
    }
    if (!mediator.reading.counters.empty() && trial.mediator.of_b && !lab.request.dispatch &&
        mediator.kernel_of_b != mediator.reading.kernel)
        trial.dispatch = {CheckStatus::passed,
                          formatted("Nsight Compute saw `{}` run in B", mediator.kernel_of_b),
                          check.log};
    if (check.passed()) return std::nullopt;
    const std::string gain = formatted("an empirical gain, attribution unknown: B is {}, but",
                                       describe_speedup(*trial.judged().speedup));
    if (check.failed()) {
        return Ruling{
            ChangeDecision::revise, "experiment-attribution-unknown",
            formatted("{} the mediator did not move as predicted. {}", gain, check.detail),
            "Something else earns it. Run `shmemtune compare` on profiles of A and B.", check.log};
    }
    const bool needs_launches = trial.mediator.of_b || check.detail.starts_with("--budget");
    return Ruling{ChangeDecision::gather_evidence, "experiment-attribution-unknown",
                  formatted("{} the mediator is not known to move: {}", gain, check.detail),
                  needs_launches
                      ? "Allow more launches, with `--pairs` or `--budget`."
                      : "Give `[mediator]` a counter or an output that can be read here.",
                  check.log};
}

}  // namespace shmemtune::hypothesis
