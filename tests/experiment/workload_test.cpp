#include <gmock/gmock.h>

#include "experiment/workload/grid.h"
#include "experiment/workload/record_store.h"
#include "helpers/model_gpu.h"
#include "helpers/property.h"
#include "helpers/temp_folder.h"
#include "views/workload_view.h"

namespace shmemtune::tune::workload {
namespace {

using test::ModelGpu;
using testing::Contains;
using testing::Not;
using Fault = ModelGpu::Fault;

constexpr std::int64_t one_mib = 1 << 20;

std::vector<std::string> remarks_on(const ModelGpu& gpu) {
    std::vector<std::string> ids;
    for (const Finding& finding : findings_of(gpu.record, judge(gpu.record), "run"))
        ids.push_back(finding.id);
    return ids;
}

TEST(WorkloadSearch, FindsThePeakAndTheFewestSmsInTenLaunches) {
    ModelGpu gpu;
    const SizeOutcome size = gpu.tune().sizes.at(0);
    EXPECT_EQ(gpu.record.batches.size(), 10);
    EXPECT_TRUE(size.is_confirmed());
    EXPECT_NEAR(size.gain.speedup->estimate, 8.9, 0.2);
    EXPECT_GT(size.best.speed / *size.memcpy_speed, 0.9);
    // 45 CTAs reach the limit, and more are only tied with them.
    EXPECT_EQ(size.best.shape.route, Path::staged);
    EXPECT_NEAR(size.best.shape.ctas, 45, 1);
    EXPECT_EQ(size.lean.shape.ctas, 41);
    EXPECT_EQ(size.faster, Faster::tma);
    EXPECT_THAT(remarks_on(gpu), testing::IsEmpty());
}

TEST(WorkloadSearch, FindsTheFewestSmsWhereverTheyLie) {
    test::expect_property(15, [] {
        const int knee = test::pick(1, ModelGpu::sms);
        ModelGpu gpu{.noise = 0};
        gpu.speed = [&](std::int64_t, const Shape& shape) {
            return std::min(shape.ctas, knee) + 0.01;
        };
        RC_ASSERT(gpu.tune().sizes.at(0).lean.shape.ctas ==
                  static_cast<int>(std::ceil(0.9 * knee - 0.001)));
    });
}

TEST(WorkloadSearch, SeldomClaimsAGainWhereNothingMatters) {
    ModelGpu gpu{.speed = [](auto&&...) { return 100.0; }, .noise = 0.05};
    int claims = 0;
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
        gpu.record = {{.sizes = {256 * one_mib}, .seed = seed}};
        claims += gpu.tune().sizes.at(0).is_confirmed();
    }
    EXPECT_LE(claims, 2);
}

TEST(WorkloadSearch, KeepsTheBaselineUnlessTheGainReachesTheThreshold) {
    for (const auto& [others, wins] : {std::pair(101.0, false), {104.0, true}}) {
        ModelGpu gpu;
        gpu.speed = [speed = others](std::int64_t, const Shape& shape) {
            return shape == baseline ? 100 : speed;
        };
        const Outcome outcome = gpu.tune();
        EXPECT_FALSE(outcome.is_withheld);
        EXPECT_EQ(outcome.sizes.at(0).best.shape != baseline, wins);
        EXPECT_EQ(outcome.sizes.at(0).best.shape.route, Path::plain);
    }
}

TEST(WorkloadSearch, NamesTheCandidateThatTheConfirmationShowsToBeFaster) {
    ModelGpu gpu;
    gpu.speed = [&](std::int64_t size, const Shape& shape) {
        const bool was_misjudged =
            !gpu.record.choices.empty() && shape.route == Path::plain && shape != baseline;
        return ModelGpu::like_h100(size, shape) * (was_misjudged ? 1.5 : 1);
    };
    const SizeOutcome size = gpu.tune().sizes.at(0);
    EXPECT_EQ(gpu.record.choices.back().picks.at(0).winner.route, Path::staged);
    EXPECT_EQ(size.best.shape, size.plain->shape);
    EXPECT_NEAR(size.gain.speedup->estimate, size.best.speed / size.base.speed, 0.2);
}

TEST(WorkloadSearch, ARouteDoesNotWinBecauseTheOthersPickWasPoor) {
    for (const Path route : {Path::plain, Path::staged}) {
        ModelGpu gpu;
        gpu.speed = [&](std::int64_t, const Shape& shape) {
            if (shape.route != route) return 95.0;
            if (gpu.record.choices.empty()) return 100.0;
            const Picks& picks = gpu.record.choices.back().picks.at(0);
            return shape == (route == Path::plain ? picks.plain : picks.staged) ? 80.0 : 100.0;
        };
        const SizeOutcome size = gpu.tune().sizes.at(0);
        EXPECT_EQ(size.faster, route == Path::plain ? Faster::plain : Faster::tma);
        EXPECT_NEAR((route == Path::plain ? size.plain : size.staged)->speed, 100, 1);
    }
}

TEST(WorkloadSearch, LeavesHopelessCandidatesOutOfTheSurvey) {
    const auto has = [](std::int64_t size, const Shape& shape) {
        return includes(survey_shapes({}, size), shape);
    };
    for (const Shape shape :
         {Shape{1, Path::plain, Group::block, 256}, {32, Path::plain, Group::thread, 256}}) {
        EXPECT_TRUE(has(one_mib, shape));
        EXPECT_FALSE(has(256 * one_mib, shape));
    }
}

TEST(WorkloadSearch, AFaultyCandidateCannotWinAndTheRestAreMeasured) {
    const Shape star{64, Path::plain, Group::warp, 256};
    for (const Fault fault :
         {Fault::none, Fault::wrong_data, Fault::crash, Fault::hang, Fault::silence}) {
        ModelGpu gpu;
        gpu.speed = [&](std::int64_t size, const Shape& shape) {
            return shape == star ? 5000 : ModelGpu::like_h100(size, shape);
        };
        gpu.fault = [&](const Shape& shape, const Batch&) {
            return shape == star ? fault : Fault::none;
        };
        const SizeOutcome size = gpu.tune().sizes.at(0);
        EXPECT_TRUE(size.is_confirmed());
        EXPECT_EQ(size.best.shape == star, fault == Fault::none);
        EXPECT_EQ(gpu.record.fault_of(star) != nullptr, fault != Fault::none);
        EXPECT_EQ(includes(remarks_on(gpu), "workload-candidate-failed"), fault != Fault::none);
        if (fault != Fault::none) {
            EXPECT_EQ(size.lean.shape.ctas, 41);
        }
    }
}

TEST(WorkloadSearch, ALaunchThatOnlyRanOutOfTimeBlamesNoCandidate) {
    ModelGpu gpu;
    int begun = 0;
    gpu.fault = [&](auto&&...) { return ++begun == 9 ? Fault::hang : Fault::none; };
    EXPECT_TRUE(gpu.tune().sizes.at(0).is_confirmed());
    EXPECT_THAT(remarks_on(gpu), testing::IsEmpty());
}

TEST(WorkloadSearch, GivesUpARouteThatKeepsCrashing) {
    ModelGpu gpu;
    gpu.fault = [](const Shape& shape, const Batch&) {
        return shape.route == Path::staged ? Fault::crash : Fault::none;
    };
    EXPECT_TRUE(gpu.tune().sizes.at(0).is_confirmed());
    EXPECT_LE(gpu.record.batches.size(), 10 + most_crashes);
    EXPECT_FALSE(gpu.record.batches.back().adds_policy);
}

TEST(WorkloadSearch, AWinnerThatFailsItsConfirmationIsReplaced) {
    ModelGpu gpu;
    gpu.fault = [&](const Shape& shape, const Batch& batch) {
        return batch.round == 3 && shape == gpu.record.choices.front().picks.front().winner
                   ? Fault::wrong_data
                   : Fault::none;
    };
    const SizeOutcome size = gpu.tune().sizes.at(0);
    EXPECT_NE(size.best.shape, gpu.record.choices.front().picks.front().winner);
    EXPECT_TRUE(size.is_confirmed());
    EXPECT_EQ(size.gain.pairs, 6);
}

TEST(WorkloadSearch, StopsIfTheBaselineFails) {
    ModelGpu gpu;
    gpu.fault = [](const Shape& shape, const Batch&) {
        return shape == baseline ? Fault::wrong_data : Fault::none;
    };
    EXPECT_TRUE(gpu.tune().cannot_run);
    EXPECT_EQ(gpu.record.batches.size(), 1);
    EXPECT_THAT(remarks_on(gpu), testing::ElementsAre("workload-baseline-fails"));
}

TEST(WorkloadSearch, SearchesThePlainRouteWhereTmaCannotRun) {
    ModelGpu gpu{.obstacle = "TMA needs NVSHMEM 3.7.0 or later"};
    const Outcome outcome = gpu.tune();
    EXPECT_TRUE(outcome.sizes.at(0).is_confirmed());
    EXPECT_EQ(outcome.sizes.at(0).faster, Faster::unknown);
    EXPECT_EQ(std::ranges::count(gpu.record.batches, true, &Batch::adds_policy), 1);
    EXPECT_THAT(settings_for(gpu.record, outcome), testing::IsEmpty());
    EXPECT_THAT(remarks_on(gpu), testing::ElementsAre("workload-no-tma"));
}

TEST(WorkloadSearch, WhatThePolicyCostsPlainCallsIsNoGainOfTma) {
    for (const double cost : {0.01, 0.3}) {
        ModelGpu gpu{.policy_cost = cost};
        const Outcome outcome = gpu.tune();
        EXPECT_EQ(outcome.splits, cost > 0.02);
        EXPECT_NEAR(outcome.sizes.at(0).gain.speedup->estimate, 8.9, 0.3);
        EXPECT_EQ(includes(remarks_on(gpu), "workload-policy-slows-plain"), cost > 0.02);
    }
}

TEST(WorkloadSearch, KeepsWithinMaxCtasAndSaysWhatThatCosts) {
    for (const int most : {3, 20, 36}) {
        ModelGpu gpu;
        gpu.record.request.max_ctas = most;
        const SizeOutcome size = gpu.tune().sizes.at(0);
        EXPECT_EQ(size.best.shape.ctas, most);
        EXPECT_EQ(size.is_confirmed(), most > 3);
        EXPECT_NEAR(size.unlimited->speed, 1415, 15);
        EXPECT_EQ(includes(remarks_on(gpu), "workload-baseline-over-budget"), most < 32);
    }
}

TEST(WorkloadSearch, HonoursItsBudget) {
    for (int launches = 1; launches <= 10; ++launches) {
        ModelGpu gpu;
        const Outcome outcome = gpu.tune({.launches = launches});
        EXPECT_LE(std::ssize(gpu.record.batches), launches);
        EXPECT_EQ(outcome.is_withheld, launches < 7);
        EXPECT_EQ(includes(remarks_on(gpu), "workload-unconfirmed"), launches < 7);
        EXPECT_EQ(includes(remarks_on(gpu), "workload-policy-unmeasured"), launches == 7);
        if (launches >= 7) {
            EXPECT_EQ(includes(remarks_on(gpu), "workload-coarse-search"), launches < 10);
        }
    }
    for (const double seconds : {5.0, 17.0}) {
        ModelGpu gpu;
        EXPECT_EQ(gpu.tune({.seconds = seconds}).is_withheld, seconds < 14);
        EXPECT_LE(2.0 * gpu.record.batches.size(), seconds + 1);
    }
}

TEST(WorkloadSearch, ASweepFindsTheCrossoverAndSaysWhatIsCached) {
    ModelGpu gpu;
    gpu.record.request.sizes = {4096, one_mib, 16 * one_mib, 256 * one_mib};
    const Outcome outcome = gpu.tune();
    EXPECT_EQ(describe_crossover(outcome.sizes), "TMA starts to win between 16 MiB and 256 MiB.");
    EXPECT_TRUE(std::ranges::all_of(outcome.sizes, &SizeOutcome::is_confirmed));
    EXPECT_THAT(remarks_on(gpu), Contains("workload-source-in-cache"));
    gpu.record.request.rotates = true;
    EXPECT_THAT(remarks_on(gpu), Not(Contains("workload-source-in-cache")));
}

TEST(WorkloadSearch, TellsEveryKindOfCrossover) {
    // A letter for each size from 1 KiB: plain, TMA, neither or unknown.
    const std::pair<std::string_view, std::string_view> cases[] = {
        {"uu", ""},
        {"pp", "TMA wins at none of these sizes."},
        {"tt", "TMA wins at all of these sizes."},
        {"pnt",
         "TMA starts to win between 2 KiB and 4 KiB. At 2 KiB the two differ by no more than the "
         "noise or the threshold."},
        {"tp", "TMA wins from the first size, 1 KiB. Plain takes over between 1 KiB and 2 KiB."},
        {"ptpt",
         "TMA starts to win between 1 KiB and 2 KiB. Plain takes over between 2 KiB and 4 KiB. TMA "
         "starts to win again between 4 KiB and 8 KiB."},
    };
    for (const auto& [letters, text] : cases) {
        std::vector<SizeOutcome> sizes;
        for (const char letter : letters) {
            sizes.push_back({.size = std::int64_t{1024} << sizes.size(),
                             .faster = static_cast<Faster>(std::string_view("unpt").find(letter))});
        }
        EXPECT_EQ(describe_crossover(sizes), text);
    }
}

TEST(WorkloadSearch, GoesOnFromItsStoreAsIfNeverInterrupted) {
    const auto printed = [](const Record& record) { return report_json({record, judge(record)}); };
    ModelGpu whole;
    whole.tune();
    for (const std::size_t launches : {0, 2, 7}) {
        const test::TempFolder folder;
        ModelGpu gpu{.interrupts_after = launches};
        EXPECT_TRUE(gpu.tune().is_withheld);
        EXPECT_THAT(remarks_on(gpu), Contains("workload-unfinished"));
        Journal journal = Journal::open(folder.path(), {"tune"});
        save_record(gpu.record, journal);
        gpu.record = *load_record(Journal::read(folder.path()));
        gpu.interrupts_after.reset();
        gpu.tune();
        EXPECT_EQ(printed(gpu.record), printed(whole.record));
    }
}

}  // namespace
}  // namespace shmemtune::tune::workload
