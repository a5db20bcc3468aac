#include <gmock/gmock.h>
#include <re2/re2.h>

#include "helpers/noise.h"
#include "helpers/tune_surfaces.h"
#include "views/tune_view.h"

namespace shmemtune::tune {
namespace {

/// A gain of 10%, which a step in the machine's speed outweighs.
double seconds_in_shallow_dip(const Candidate& at) {
    return at[0] == 3 && at[1] == 1 ? 0.9 : 1;
}

bool blames_a_candidate(const Tuning& tuning) {
    return !tuning_json(tuning)["failures"].empty();
}

/// A scripted launch has no log, which a replay takes for the run's folder.
std::string result_of(const Tuning& tuning) {
    std::string json = tuning_json(tuning).dump();
    RE2::GlobalReplace(&json, RE2::QuoteMeta(formatted("\"{}/\"", tuning.folder)), "\"\"");
    return json;
}

TEST(TuneMachine, AGainIsFoundAcrossAStepInSpeed) {
    test::SeededNoise noise;
    for (const auto& [factor, step_at] : {std::pair(1.3, 3), {1.3, 5}, {1.3, 9}, {0.7, 9}}) {
        int launches = 0;
        const Tuning tuning =
            tune_surface(scripted_request({5, 3}, 70), [&](const Candidate& at, int) {
                return taking(seconds_in_shallow_dip(at) * (launches++ < step_at ? 1 : factor) *
                              std::exp(0.005 * noise.normal()));
            });
        EXPECT_THAT(tuning.best(), testing::ElementsAre(3, 1)) << factor << " at " << step_at;
    }
}

TEST(TuneMachine, NothingBetterIsNotClaimedAcrossAStepThatCannotBePlaced) {
    for (const int budget : {8, 13, 20}) {
        int launches = 0;
        const Tuning tuning =
            tune_surface(scripted_request({9, 9}, budget), [&](const Candidate& at, int) {
                return taking(launches++ < 1 ? 1 : changed_factors(at).empty() ? 1.3 : 1.2);
            });
        EXPECT_NE(tuning.outcome, TuneOutcome::nothing_better) << budget;
    }
}

TEST(TuneMachine, ARunResumedOnASlowerMachineTimesItsBaselineAgain) {
    const ProgramRequest request = scripted_request({5, 3}, 70);
    const test::TempFolder folder;
    int launches = 0;
    auto runner = runner_of([&](const Candidate& at, int) {
        if (++launches == 5) throw RunBroken("interrupted");
        return taking(seconds_in_shallow_dip(at) * (launches < 5 ? 1 : 2));
    });
    tune_in(folder, request, &runner);
    const Tuning resumed = tune_in(folder, request, &runner);
    EXPECT_THAT(resumed.best(), testing::ElementsAre(3, 1));
    EXPECT_THAT(resumed.findings, has_finding("tune-speed-shifted"));
    EXPECT_EQ(resumed.history.launches_in(RunStage::control), 3);
    EXPECT_EQ(result_of(tune_in(folder, request, nullptr)), result_of(resumed));
}

TEST(TuneMachine, AnOutageAnywhereStopsTheRunAndBlamesNoCandidate) {
    const ProgramRequest request = scripted_request({3, 2}, 60);
    for (int good = 1; good < 30; good += 4) {
        const test::TempFolder folder;
        int launches = 0;
        bool is_repaired = false;
        auto runner = runner_of([&](const Candidate& at, int earlier) {
            return launches++ < good || is_repaired ? quiet_bowl(at, earlier)
                                                    : ArmOutput{.status = 1};
        });
        const Tuning stopped = tune_in(folder, request, &runner);
        EXPECT_EQ(stopped.answer.id, "tune-machine-failing") << good;
        EXPECT_LE(launches, good + 5);
        EXPECT_FALSE(blames_a_candidate(stopped));
        EXPECT_EQ(result_of(tune_in(folder, request, nullptr)), result_of(stopped));
        EXPECT_EQ(tune_in(folder, request, &runner).answer.id, "tune-machine-failing") << good;
        is_repaired = true;
        const Tuning resumed = tune_in(folder, request, &runner);
        EXPECT_THAT(resumed.best(), testing::ElementsAre(2, 1)) << good;
        EXPECT_FALSE(blames_a_candidate(resumed));
        EXPECT_EQ(resumed.history.launches(), launches);
    }
}

TEST(TuneMachine, CandidatesThatDoFailCostFewControls) {
    const Tuning tuning = tune_surface(scripted_request({5, 5}, 60), [](const Candidate& at, int) {
        return ArmOutput{.status = changed_factors(at).empty() ? 0 : 1, .seconds = 1};
    });
    EXPECT_EQ(tuning.answer.id, "tune-all-failed");
    EXPECT_LE(tuning.history.launches_in(RunStage::control), 5);
}

TEST(TuneMachine, InterruptedLaunchesCountAgainstTheBudget) {
    const ProgramRequest request = scripted_request({3, 2}, 20);
    const test::TempFolder folder;
    int launches = 0;
    auto runner = runner_of([&](const Candidate& at, int earlier) {
        if (++launches % 3 == 0) throw RunBroken("interrupted");
        return quiet_bowl(at, earlier);
    });
    Tuning tuning;
    for (int sitting = 0; sitting < 20 && tuning.outcome == TuneOutcome::unfinished; ++sitting)
        tuning = tune_in(folder, request, &runner);
    EXPECT_NE(tuning.outcome, TuneOutcome::unfinished);
    EXPECT_LE(launches, 20);
    EXPECT_EQ(tuning.history.launches(), launches);
    EXPECT_EQ(tuning.history.interrupted(), launches / 3);
}

}  // namespace
}  // namespace shmemtune::tune
