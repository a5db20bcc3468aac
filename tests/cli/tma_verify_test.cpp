#include <gmock/gmock.h>

#include <filesystem>

#include "helpers/bench_site.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

const std::string recorded = SOURCE_DIR "/tests/fixtures/tma-verify";
const std::string timed = "--metric 'time ([0-9.]+) us' --check 'grep -q PASS' ";

/// The real examples, where "building" copies the source and "running" looks at the copy: an
/// instrumented one replays what a GPU printed, and the others print the times that a test sets.
class TmaVerify : public testing::Test {
protected:
    TmaVerify() {
        std::filesystem::copy(SOURCE_DIR "/examples/tma", site.folder.path() + "/app");
        site.folder.write_script("app/run", R"sh(#!/bin/sh
arm=baseline
grep -q nvshmemx_give_smem program && arm=$NVSHMEM_TMA_POLICY
if grep -q shmemtune_probe program; then
    [ $arm = ENABLE ] && log=${PROBE_ON:-bulk-enable} || log=${PROBE_OFF:-bulk-disable}
    exec sed "${EDIT:-}" "$RECORDED/$log.log"
fi
echo >>count.$arm
launches=$(wc -l <count.$arm)
case $arm in baseline) time=400 ;; ENABLE) time=${ON:-100} ;; *) time=${OFF:-400} ;; esac
echo "time $time.$((launches % 3)) us"
[ "$arm $launches" = "${WRONG:-}" ] && echo FAIL || echo PASS
)sh");
        site.environment["RECORDED"] = recorded;
        site.environment["TMPDIR"] = site.folder.path();
    }

    Reply shell(const std::string& variables, const std::string& flags) {
        return site.shell("cd app && " + variables + " shmemtune tma " + file +
                          " --kernel bulk_put --verify --build " + shell_quote(build) + " --run " +
                          shell_quote(run) + " --sanitizer " + sanitizer + " " + flags);
    }

    /// "1 revert verify-no-gain": the exit status, the decision and the finding behind it.
    std::string verify(const std::string& variables = "", const std::string& flags = timed) {
        reply = shell(variables, "--format json " + flags);
        if (reply.out.empty()) return reply.err;
        seen = reply.json()["verification"];
        return std::to_string(reply.status) + " " + seen["decision"].get<std::string>() +
               (reply.status == 0 ? "" : " " + reply.finding_ids().at(0));
    }

    void use_hand_patch() {
        file = "bulk_put_by_hand.cu";
        build = "cp bulk_put_by_hand.cu program";
    }

    void fake_sanitizer(const std::string& body) {
        site.folder.write_script("bin/compute-sanitizer", "#!/bin/sh\n" + body);
        sanitizer = "memcheck --sanitizer-timeout 1";
    }

    BenchSite site;
    std::string file = "bulk_put.cu";
    std::string build = "cp bulk_put.cu program";
    std::string run = "./run";
    std::string sanitizer = "none";
    Reply reply;
    nlohmann::json seen;
};

TEST_F(TmaVerify, AMeasuredGainIsKeptAndTheUsersFolderIsUntouched) {
    const auto listing = [&] { return site.shell("ls -lAR --full-time app").out; };
    const std::string before = listing();
    ASSERT_EQ(verify(), "0 keep");
    EXPECT_EQ(listing(), before);
    EXPECT_EQ(reply.json()["outcome"], "TMA is useful and the application is prepared");
    EXPECT_THAT(reply.json()["patch"].get<std::string>(), HasSubstr("nvshmemx_give_smem"));
    EXPECT_NEAR(seen["speedup"]["low"].get<double>(), 4, 0.02);
    EXPECT_EQ(seen["ablation"]["verdict"], "better");
    EXPECT_EQ(seen["proof"]["calls"][0]["route"], "staged");
    EXPECT_EQ(seen["placement"]["spread"], "same-gpu");
    EXPECT_EQ(seen["timing"]["launches"].size(), 27);
    EXPECT_TRUE(std::filesystem::exists(seen["proof"]["log"].get<std::string>()));
    EXPECT_FALSE(std::filesystem::exists(seen["logs"].get<std::string>() + "/scratch"));
}

TEST_F(TmaVerify, ApplyWritesOnlyWhatIsKept) {
    EXPECT_THAT(shell("ON=600", timed + "--apply").prose(),
                HasSubstr("revert. It is 1.500 times as slow"));
    EXPECT_THAT(site.folder.read("app/bulk_put.cu"), Not(HasSubstr("give_smem")));
    EXPECT_THAT(shell("", timed + "--apply").prose(), HasSubstr("2 PEs shared one GPU"));
    EXPECT_THAT(site.folder.read("app/bulk_put.cu"), HasSubstr("give_smem"));
}

TEST_F(TmaVerify, OnlyAGainThatComesFromTmaIsKept) {
    EXPECT_EQ(verify("ON=400"), "1 revert verify-no-gain");
    EXPECT_EQ(reply.json()["outcome"], "TMA is not useful or not supported for this target");
    EXPECT_EQ(verify("ON=500 OFF=900"), "1 revise verify-no-gain");
    EXPECT_EQ(verify("ON=410 OFF=330"), "1 revise verify-faster-without-tma");
    EXPECT_EQ(verify("OFF=100"), "1 revise verify-gain-not-from-tma");
    EXPECT_EQ(verify("EDIT=/copy/d"), "3 gather-evidence verify-unproven");
    EXPECT_EQ(seen["proof"]["status"], "gates-hold");
    EXPECT_EQ(verify("", timed + "--budget 15"), "3 gather-evidence verify-inconclusive");
    EXPECT_EQ(reply.json()["outcome"],
              "The application is prepared, but TMA benefit is unverified");
}

TEST_F(TmaVerify, AMetricThatMeasuresNothingDecidesNothing) {
    EXPECT_EQ(verify("", "--metric 'took (\\d+)'"), "3 gather-evidence verify-no-metric");
    run = "./run; echo size 4096";
    EXPECT_EQ(verify("", "--metric 'size (\\d+)'"), "3 gather-evidence verify-constant-metric");
}

TEST_F(TmaVerify, WrongResultsAreBlamedOnTheArmThatGaveThem) {
    EXPECT_EQ(verify("WRONG='ENABLE 1'"), "1 revert verify-wrong-results");
    EXPECT_TRUE(seen["speedup"].is_null());
    EXPECT_EQ(verify("WRONG='DISABLE 1'"), "1 revert verify-wrong-results");
    EXPECT_EQ(verify("WRONG='ENABLE 6'"), "1 revert verify-launch-failed");
    EXPECT_EQ(verify("WRONG='baseline 1'"), "3 gather-evidence verify-baseline-failed");
}

TEST_F(TmaVerify, WithoutTimingItOnlyChecksAndProves) {
    EXPECT_EQ(verify("", "--no-timing"), "0 gather-evidence");
    EXPECT_EQ(seen["proof"]["status"], "ran");
    EXPECT_TRUE(seen["timing"].is_null());
    EXPECT_THAT(reply.finding_ids(), Contains("verify-exit-status-only"));
    EXPECT_EQ(verify("PROBE_ON=bulk-misaligned", "--no-timing"), "1 revise verify-gate-alignment");
    EXPECT_EQ(verify("", "--no-timing --check false"), "3 gather-evidence verify-baseline-failed");
}

TEST_F(TmaVerify, AProgramThatIsNotTheScratchBuildIsNeverTimed) {
    site.folder.write("app/program", "left from an earlier build");
    build = "true";
    EXPECT_EQ(verify(), "3 gather-evidence verify-no-proof");
    EXPECT_EQ(seen["checks"]["enable"]["status"], "not-run");

    build = R"(if grep -q shmemtune_probe bulk_put.cu; then cp bulk_put.cu "$TMPDIR/program"; fi)";
    run = R"(cp "$TMPDIR/program" .; ./run)";
    EXPECT_EQ(verify(), "3 gather-evidence verify-no-proof");
    EXPECT_THAT(seen["reason"].get<std::string>(), HasSubstr("share one program"));

    run = site.folder.path() + "/app/run";
    EXPECT_THAT(verify(), HasSubstr("write it as run,"));
}

TEST_F(TmaVerify, APolicyThatDoesNotFollowTheVariableIsNoticed) {
    EXPECT_EQ(verify("PROBE_ON=bulk-disable"), "3 gather-evidence verify-gate-policy");
    EXPECT_EQ(seen["checks"]["enable"]["status"], "not-run");
    EXPECT_EQ(verify("PROBE_OFF=bulk-enable"), "0 keep");
    EXPECT_TRUE(seen["ablation"].is_null());
    use_hand_patch();
    EXPECT_EQ(verify("PROBE_OFF=bulk-enable"), "3 gather-evidence verify-no-baseline");
}

TEST_F(TmaVerify, AKernelPatchedByHandIsTimedAgainstItselfOrAGivenFile) {
    use_hand_patch();
    EXPECT_THAT(shell("OFF=200", timed).prose(),
                testing::AllOf(HasSubstr("the same build under DISABLE"), HasSubstr("is 1.99")));
    EXPECT_EQ(verify("OFF=200", timed + "--baseline bulk_put.cu"), "0 keep");
    EXPECT_NEAR(seen["speedup"]["estimate"].get<double>(), 4, 0.02);
}

TEST_F(TmaVerify, RunsThatPassDoNotClearAFaultThatTheReviewFound) {
    use_hand_patch();
    (void)site.shell("sed -i s/put_nbi_block/put_nbi_warp/ app/bulk_put_by_hand.cu");
    EXPECT_EQ(verify(), "1 revise verify-review-objects");
}

TEST_F(TmaVerify, ABuildThatFailsIsTheUsersOrThePatchs) {
    build = "echo 'a.cu(1): error: no good'; false";
    EXPECT_THAT(verify(), HasSubstr("no good"));
    EXPECT_EQ(reply.status, 2);
    build = "! grep -q give_smem bulk_put.cu";
    EXPECT_EQ(verify(), "1 revise verify-build-failed");
    build += R"( || ! echo 'error: identifier "nvshmemx_ask_smem" is undefined')";
    EXPECT_EQ(verify(), "1 revert verify-gate-release");
}

TEST_F(TmaVerify, TheSanitizerCountsOnlyWhenItFinishesAndBlamesOnlyWhatIsNew) {
    const std::string fault = "cat \"$RECORDED/memcheck-out-of-bounds.log\"";
    fake_sanitizer("cat \"$RECORDED/memcheck-unfinished.log\"; sleep 60");
    EXPECT_EQ(verify("", "--no-timing"), "0 gather-evidence");
    EXPECT_THAT(reply.finding_ids(), Contains("verify-sanitizer-not-run"));
    fake_sanitizer("grep -q give_smem program && " + fault);
    EXPECT_EQ(verify(), "1 revise verify-sanitizer-failed");
    fake_sanitizer(fault);
    EXPECT_EQ(verify("", "--no-timing"), "0 gather-evidence");
    EXPECT_EQ(seen["checks"]["memcheck"]["status"], "not-run");
}

TEST_F(TmaVerify, AnInterruptLeavesNoProcessAndNoCopy) {
    run = R"(sleep 60 & echo $! >"$TMPDIR/pid"; kill -TERM $(cat "$TMPDIR/self"); wait)";
    reply = shell(R"(sh -c 'echo $$ >"$TMPDIR/self"; exec "$@"' sh)", "--out ../logs");
    EXPECT_THAT(reply.err, HasSubstr("interrupted"));
    EXPECT_FALSE(std::filesystem::exists("/proc/" + std::string(trim(site.folder.read("pid")))));
    EXPECT_FALSE(std::filesystem::exists(site.folder.path() + "/logs/scratch"));
}

TEST_F(TmaVerify, NothingRunsForARefusedKernelOrBadFlags) {
    build = R"(touch "$TMPDIR/built")";
    EXPECT_EQ(shell("", "--nvshmem-version 3.6.5").status, 3);
    for (const char* flags : {"--threshold 2", "--maximize", "--seed x", "--baseline none.cu"})
        EXPECT_EQ(shell("", flags).status, 2) << flags;
    EXPECT_THAT(site.shell("shmemtune tma app/bulk_put.cu --run x").err,
                HasSubstr("needs --verify"));
    EXPECT_FALSE(std::filesystem::exists(site.folder.path() + "/built"));
}

}  // namespace
}  // namespace shmemtune::test
