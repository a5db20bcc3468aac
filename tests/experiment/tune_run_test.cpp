#include <gmock/gmock.h>

#include <iostream>

#include "experiment/paired/speedup_text.h"
#include "experiment/tune/figures.h"
#include "experiment/tune/stage_plan.h"
#include "helpers/noise.h"
#include "helpers/tune_surfaces.h"
#include "support/format.h"
#include "views/tune_view.h"

namespace shmemtune::tune {
namespace {

using test::ScriptedArms;
using test::SeededNoise;
using test::TempFolder;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(TuneRun, KeepsOnlyTheChangesThatCountAndGivesTheWorthOfEach) {
    const Tuning tuning = tune_surface(scripted_request({4, 3, 3, 3, 3}, 60), quiet_bowl);
    ASSERT_TRUE(tuning.is_confirmed());
    EXPECT_THAT(tuning.best(), ElementsAre(2, 1, 0, 0, 0));
    EXPECT_NEAR(tuning.confirmation->contrasts[0].judged.speedup->estimate, 1.75, 1e-6);
    ASSERT_EQ(tuning.worths.size(), 2);
    EXPECT_NEAR(tuning.worths[0].speedup->estimate, 1.4, 1e-6);
    EXPECT_NEAR(tuning.worths[1].speedup->estimate, 1.25, 1e-6);
    EXPECT_LE(tuning.history.launches_in(RunStage::ablation), 6);
}

TEST(TuneRun, KeepsBothChangesOfAPairAndOneOfTwoThatStandInForEachOther) {
    const auto request = scripted_request({2, 2, 2}, {});
    const Tuning both = tune_surface(
        request, [](const Candidate& at, int) { return taking(at[0] == 1 && at[1] == 1 ? 1 : 2); });
    EXPECT_THAT(both.best(), ElementsAre(1, 1, 0));
    const Tuning either = tune_surface(
        request, [](const Candidate& at, int) { return taking(at[0] == 1 || at[1] == 1 ? 1 : 2); });
    EXPECT_TRUE(either.is_confirmed());
    EXPECT_EQ(changed_factors(either.best()).size(), 1);
}

TEST(TuneRun, NoBudgetIsExceededAndTheLeastOneConfirms) {
    for (const int budget : {1, 2, 7, 13, 14, 15, 23, 24, 31, 45}) {
        const Tuning tuning =
            tune_surface(scripted_request({4, 3}, budget), [](const Candidate& at, int) {
                return taking(changed_factors(at).empty() ? 2 : bowl_seconds(at));
            });
        EXPECT_LE(tuning.history.launches(), budget);
        EXPECT_EQ(tuning.is_confirmed(), budget >= least_confirming_budget) << budget;
        EXPECT_EQ(tuning.answer.id == "tune-budget-too-small", !tuning.is_confirmed()) << budget;
    }
}

TEST(TuneRun, ATimeIsKeptAndStillHoldsTheConfirmation) {
    ProgramRequest request = scripted_request({4, 3, 3, 3}, {});
    request.budget.seconds = 6000;
    const Tuning tuning = tune_surface(
        request, [](const Candidate& at, int) { return taking(100 * bowl_seconds(at)); });
    EXPECT_TRUE(tuning.is_confirmed());
    EXPECT_LE(tuning.seconds, 6000);
}

TEST(TuneRun, TheLimitOfALaunchFollowsTheBaselineUnlessItIsGiven) {
    struct LastLimit : ArmRunner {
        long seconds = 0;
        ArmOutput run(const Arm&, const std::string&, std::chrono::seconds limit) override {
            seconds = limit.count();
            return taking(50);
        }
    } runner;
    ProgramRequest request = scripted_request({2}, 2);
    tune_in(TempFolder(), request, &runner);
    EXPECT_EQ(runner.seconds, 200);
    request.has_timeout = true;
    tune_in(TempFolder(), request, &runner);
    EXPECT_EQ(runner.seconds, request.paired.limit.count());
    request.budget.seconds = 1004;
    tune_in(TempFolder(), request, &runner);
    EXPECT_EQ(runner.seconds, 119) << "an eighth of the time left";
    request.budget = {1, 60};
    tune_in(TempFolder(), request, &runner);
    EXPECT_EQ(runner.seconds, 56) << "with time left to kill it";
}

TEST(TuneRun, NothingBetterIsToldFromTooMuchNoise) {
    const auto request = scripted_request({3, 3}, 50);
    const Tuning flat = tune_surface(request, [](const Candidate&, int) { return taking(1); });
    EXPECT_EQ(flat.outcome, TuneOutcome::nothing_better);
    EXPECT_THAT(flat.answer.message, HasSubstr("in the 9 of 9 configurations tried"));
    EXPECT_EQ(flat.history.launches_in(RunStage::confirmation), 0);
    EXPECT_THAT(flat.findings, has_finding("tune-no-effect"));
    SeededNoise noise;
    const Tuning noisy = tune_surface(
        request, [&](const Candidate&, int) { return taking(std::exp(0.2 * noise.normal())); });
    EXPECT_THAT(noisy.outcome, testing::AnyOf(TuneOutcome::no_lead, TuneOutcome::undecided));
}

TEST(TuneRun, TheFastestCannotWinIfItFails) {
    const std::vector<std::tuple<LossCause, int, ArmOutput>> cases{
        {LossCause::crash, 0, {.status = 139, .text = "t 1 g 1"}},
        {LossCause::hang, 0, {.status = 124, .timed_out = true, .text = "t 1 g 1"}},
        {LossCause::no_metric, 0, taking(1, "t nan g 1")},
        {LossCause::guard, 0, taking(1, "t 1 g 2")},
        {LossCause::crash, 4, {.status = 1}}};
    ProgramRequest request = scripted_request({3}, 60);
    request.paired.metric = {"t ([^ ]+)", Reduction::worst, false};
    request.paired.figures = {{"g", OutputPattern::of_number("g (.+)", "--guard")}};
    for (const auto& [cause, good_launches, failure] : cases) {
        const Tuning tuning = tune_surface(request, [&](const Candidate& at, int earlier) {
            return at[0] == 2 && earlier >= good_launches
                       ? failure
                       : taking(1, formatted("t {} g 1", 3 - at[0]));
        });
        EXPECT_THAT(tuning.best(), ElementsAre(1)) << name_of(cause);
        EXPECT_EQ(tuning_json(tuning)["failures"][0]["cause"], name_of(cause));
    }
}

TEST(TuneRun, AGuardForgivesOneUnluckyLaunchAndIsJudgedAgainInTheConfirmation) {
    ProgramRequest request = scripted_request({2}, 60);
    request.paired.figures = {{"g", OutputPattern::of_number("g (.+)", "--guard")}};
    const auto with_bad_guard = [&](const std::function<bool(int)>& is_bad) {
        return tune_surface(request, [&](const Candidate& at, int earlier) {
            return taking(2.0 - at[0], at[0] == 1 && is_bad(earlier) ? "g 2" : "g 1");
        });
    };
    EXPECT_TRUE(with_bad_guard([](int earlier) { return earlier == 0; }).is_confirmed());
    const Tuning late = with_bad_guard([](int earlier) { return earlier > 0; });
    EXPECT_FALSE(late.is_confirmed());
    EXPECT_EQ(tuning_json(late)["failures"][0]["cause"], "guard");
}

TEST(TuneRun, AFailingBaselineEndsTheRunAndAFlakyOneDoesNot) {
    const auto failing_at = [](int launch) {
        return tune_surface(scripted_request({4, 3}, 60), [=](const Candidate& at, int earlier) {
            return changed_factors(at).empty() && earlier == launch ? ArmOutput{.status = 1}
                                                                    : quiet_bowl(at, earlier);
        });
    };
    const Tuning failed = failing_at(0);
    EXPECT_EQ(failed.outcome, TuneOutcome::baseline_failed);
    EXPECT_EQ(failed.history.launches(), 1);
    const Tuning flaky = failing_at(1);
    EXPECT_TRUE(flaky.is_confirmed());
    EXPECT_THAT(flaky.findings, has_finding("tune-baseline-flaky"));
}

TEST(TuneRun, ARuledOutBaselineIsStillComparedWithTheBestAllowed) {
    ProgramRequest request = scripted_request({3}, 40);
    request.planned.space.forbidden = {{{0, {0}}}};
    const Tuning tuning =
        tune_surface(request, [](const Candidate& at, int) { return taking(1.0 + at[0]); });
    EXPECT_EQ(tuning_json(tuning)["lead"]["P0"], "1");
    EXPECT_EQ(tuning_json(tuning)["confirmation"]["verdict"], "worse");
    const Tuning none = tune_surface(request, [](const Candidate& at, int) {
        return ArmOutput{.status = at[0] > 0, .seconds = 1};
    });
    EXPECT_EQ(none.outcome, TuneOutcome::none_allowed);
    EXPECT_TRUE(has_error(none.findings));
}

TEST(TuneRun, ANoisyGuardThatHoldsRarelyCostsTheGain) {
    SeededNoise noise;
    ProgramRequest request = scripted_request({3, 2}, 50);
    request.paired.figures = {{"g", OutputPattern::of_number("g (.+)", "--guard")}};
    const auto confirmed = [&](int trials, double loss) {
        int count = 0;
        for (int trial = 0; trial < trials; ++trial) {
            const Tuning tuning = tune_surface(request, [&](const Candidate& at, int) {
                const double guard = (at[1] == 1 ? loss : 1) * std::exp(0.2 * noise.normal());
                return taking(at[1] == 1 ? 1 : 1.1, formatted("g {}", guard));
            });
            if (!tuning.is_confirmed()) continue;
            ++count;
            EXPECT_TRUE(tuning_json(tuning)["guards"][0]["speedup"]["low"].is_number());
        }
        return count;
    };
    EXPECT_GE(confirmed(12, 1), 10);
    EXPECT_EQ(confirmed(3, 1.6), 0);
}

TEST(TuneRun, AWorthHasAnIntervalOrIsNotGiven) {
    SeededNoise noise;
    std::set<WorthBasis> bases;
    for (const int budget : {15, 17, 20, 40}) {
        const Tuning tuning =
            tune_surface(scripted_request({2, 2, 2}, budget), [&](const Candidate& at, int) {
                return taking(std::exp(0.01 * noise.normal() - 0.2 * (at[0] + at[1] + at[2])));
            });
        for (const ChangeWorth& worth : tuning.worths) {
            bases.insert(worth.basis);
            EXPECT_EQ(worth.speedup && worth.speedup->low, worth.basis != WorthBasis::model);
            EXPECT_EQ(worth.speedup.has_value(), !worth.guess);
        }
    }
    EXPECT_THAT(bases, testing::IsSupersetOf({WorthBasis::model, WorthBasis::launches}));
}

TEST(TuneFigures, ShowOnlyTheDigitsThatStand) {
    EXPECT_EQ(figure_text(76.7785, 0.05), "76.8");
    EXPECT_EQ(figure_text(76.7785, 0), "76.7785");
    EXPECT_EQ(count_text(1056), "1,056");
    EXPECT_EQ(describe_speedup({0.8, 0.7, 0.9}), "1.25 times as slow (1.11 to 1.43)");
    EXPECT_EQ(ratio_text({1.05, 1.002, 1.1}), "1.050x (1.002 to 1.100)");
    EXPECT_EQ(guard_change_text({1 / 1.04, 1 / 1.2, 1.01}),
              "4.0% worse (1.0% better to 20% worse)");
    EXPECT_EQ(guard_change_text({2.94, 1.5, 3.25}), "2.94x better (50% better to 3.25x better)");
}

TEST(TuneRun, ABreakAnywhereRepeatsNoLaunchAndTheStoreGivesTheSameReport) {
    const ProgramRequest request = scripted_request({3, 2}, 44);
    for (int last = 0; last < 30; last += 3) {
        const TempFolder folder;
        int launches = 0;
        ScriptedArms runner = runner_of([&](const Candidate& at, int earlier) {
            if (launches++ == last) throw RunBroken("interrupted");
            return quiet_bowl(at, earlier);
        });
        if (tune_in(folder, request, &runner).is_confirmed()) break;
        EXPECT_EQ(tune_in(folder, request, nullptr).outcome, TuneOutcome::unfinished);
        const Tuning resumed = tune_in(folder, request, &runner);
        EXPECT_THAT(resumed.best(), ElementsAre(2, 1)) << last;
        EXPECT_EQ(resumed.history.launches(), launches);
        Json reported = tuning_json(tune_in(folder, request, nullptr));
        EXPECT_EQ(reported["speedup"], tuning_json(resumed)["speedup"]);
        EXPECT_EQ(reported["changes"], tuning_json(resumed)["changes"]);
    }
}

/// Rough noise adds a drift, a random walk, and one launch in twenty slowed by 10 to 50%.
int false_gains(int trials, bool is_rough) {
    SeededNoise noise;
    ProgramRequest request = scripted_request({3, 2}, 36);
    int claimed = 0;
    for (int trial = 0; trial < trials; ++trial) {
        double drift = 0;
        request.paired.seed = trial;
        claimed += tune_surface(request, [&](const Candidate&, int) {
                       if (is_rough) drift += 0.002 + 0.0125 * noise.normal();
                       const bool stalls = is_rough && noise.uniform() < 0.05;
                       return taking((stalls ? 1.1 + 0.4 * noise.uniform() : 1) *
                                     std::exp(drift + 0.05 * noise.normal()));
                   }).is_confirmed();
    }
    return claimed;
}

TEST(TuneRun, WhereNothingMattersFewSearchesClaimAGain) {
    const int trials =
        parse_count(value_of(process_environment(), "SHMEMTUNE_TRIALS")).value_or(40);
    const int plain = false_gains(trials, false);
    const int rough = false_gains(trials, true);
    std::cout << formatted("{} searches each: {} claim a gain at 5% noise, and {} if it is rough\n",
                           trials, plain, rough);
    EXPECT_LE(plain + rough, 0.05 * 2 * trials);
}

}  // namespace
}  // namespace shmemtune::tune
