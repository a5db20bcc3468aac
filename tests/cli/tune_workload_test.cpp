#include <gmock/gmock.h>

#include "helpers/bench_site.h"
#include "support/format.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;

const std::string workload_stand_in = SOURCE_DIR "/tests/fixtures/workload_stand_in.sh";

std::string tuning(const std::string& flags) {
    return formatted("shmemtune tune --workload put --out out --program {} {}",
                     shell_quote(workload_stand_in), flags);
}

TEST(TuneWorkload, ConfirmsAGainAndWritesItsSettings) {
    const BenchSite site;
    const Reply reply = site.shell(tuning("--size 256MiB --format json"));
    ASSERT_EQ(reply.status, 0) << reply.err;
    const nlohmann::json json = reply.json();
    EXPECT_EQ(json["schema"], "shmemtune/tune/1");
    EXPECT_EQ(json["best"],
              R"({"route": "staged", "scope": "block", "ctas": "40", "threads": "256"})"_json);
    EXPECT_EQ(json["confirmed"], true);
    EXPECT_NEAR(json["speedup"]["low"].get<double>(), 1000 / 40.96, 0.01);
    EXPECT_EQ(json["sizes"][0]["fewest_sms"], 36);
    EXPECT_EQ(json["launches"], 10);
    EXPECT_EQ(site.shell("grep -c ENABLE launches; grep -c unset launches").out, "9\n1\n");
    EXPECT_EQ(site.shell(". out/exports.sh; echo $NVSHMEM_TMA_POLICY").out, "ENABLE\n");
    EXPECT_THAT(site.folder.read("out/nvshmem.conf"), HasSubstr("\nNVSHMEM_TMA_POLICY=ENABLE\n"));
    EXPECT_THAT(reply.finding_ids(), testing::ElementsAre("shared-gpu"));
    EXPECT_EQ(site.shell("shmemtune report out --format json").out, reply.out);
}

TEST(TuneWorkload, AConfigFileThatDisablesTmaIsHonoured) {
    BenchSite site;
    site.environment["NVSHMEM_CONF_FILE"] =
        site.folder.write("my.conf", "NVSHMEM_TMA_POLICY=DISABLE\n");
    const Reply reply = site.shell(tuning("--size 1M --budget 7"));
    EXPECT_EQ(reply.status, 0);
    EXPECT_THAT(reply.prose(), HasSubstr("Only the plain route was searched: NVSHMEM_TMA_POLICY"));
    EXPECT_THAT(reply.prose(), HasSubstr("It needs no setting."));
}

TEST(TuneWorkload, ResumesAfterAKillWithoutRepeatingALaunch) {
    BenchSite site;
    site.environment["NVSHMEM_STAND_IN_STALL"] = "3";
    const Reply killed = site.shell(formatted(
        "{} & until [ -e stalled ]; do sleep 0.02; done; kill -9 $!; wait; shmemtune report out",
        tuning("--size 1M --budget 8")));
    EXPECT_EQ(killed.status, 3);
    EXPECT_THAT(killed.prose(), HasSubstr("shmemtune tune --resume"));
    const Reply resumed = site.shell("shmemtune tune --resume out --format json");
    EXPECT_EQ(resumed.status, 0) << resumed.err;
    EXPECT_EQ(resumed.json()["launches"], 8);
    EXPECT_EQ(site.shell("wc -l <launches").out, "9\n");
}

TEST(TuneWorkload, BuildsOnlyItsOperationUnlessTheWholeIsBuilt) {
    const BenchSite site;
    for (const char* file :
         {"include/nvshmem.h", "lib/libnvshmem_device.a", "lib/libnvshmem_host.so.3"})
        site.folder.write(formatted("nvshmem/{}", file), "");
    site.folder.write_script("cuda/bin/nvcc",
                             formatted("#!/bin/sh\n[ $1 = --version ] && exit\necho \"$*\" "
                                       ">>{}/builds\ncp {} shmemtune-benchmark",
                                       site.folder.path(), workload_stand_in));
    const auto builds_after = [&](const std::string& command) {
        return site
            .shell(formatted("TMPDIR=. CUDA_HOME=cuda shmemtune {} --prefix nvshmem >log; "
                             "grep -o -e '-O[03]' -e 'OPERATION=[a-z_]*' builds | xargs",
                             command))
            .out;
    };
    EXPECT_EQ(builds_after("tune --workload put-signal --size 1M --budget 1"),
              "-O0 OPERATION=put_signal\n");
    EXPECT_EQ(builds_after("bench put_bw"), "-O0 OPERATION=put_signal -O3\n");
    EXPECT_EQ(builds_after("tune --workload get --size 1M --budget 1"),
              "-O0 OPERATION=put_signal -O3\n");
}

TEST(TuneWorkload, ABenchmarkThatCannotStartIsBadNews) {
    const BenchSite site;
    site.folder.write_script("broken", "#!/bin/sh\necho 'no CUDA driver' >&2\nexit 5\n");
    const Reply reply = site.shell("shmemtune tune --workload get --out out --program broken");
    EXPECT_EQ(reply.status, 1);
    EXPECT_THAT(reply.prose(), HasSubstr("no CUDA driver"));
}

TEST(TuneWorkload, ADryRunNeedsNoTools) {
    const Reply reply = Cli().run("tune --workload get --dry-run --format json");
    EXPECT_EQ(reply.status, 0);
    EXPECT_EQ(reply.json()["sizes"].size(), 9);
    EXPECT_EQ(reply.json()["expected_launches"], 13);
}

TEST(TuneWorkload, APlanSaysWhatASmallBudgetGivesUp) {
    for (const auto& [budget, loss] : {std::pair{1, "confirms nothing"},
                                       {8, "only the largest size"},
                                       {11, "the search is coarser"},
                                       {13, "9 confirm"}}) {
        EXPECT_THAT(
            Cli().run(formatted("tune --workload get --dry-run --budget {}", budget)).prose(),
            HasSubstr(loss));
    }
}

TEST(TuneWorkload, WrongFlagsAreNamed) {
    const std::pair<const char*, const char*> cases[] = {
        {"pot", "--workload"},
        {"put --size 3", "--size takes multiples of 4"},
        {"put --size 1M:4K", "--size 1M:4K is no range"},
        {"put --max-ctas 0", "--max-ctas"},
        {"put --pes 3", "even number of PEs"},
        {"put --metric x", "--metric is for `tune -- PROGRAM`"},
        {"put -- ./app", "takes no program"},
    };
    for (const auto& [flags, message] : cases) {
        const Reply reply = Cli().run(formatted("tune --dry-run --workload {}", flags));
        EXPECT_EQ(reply.status, 2) << flags;
        EXPECT_THAT(reply.err, HasSubstr(message));
    }
}

TEST(TuneWorkload, AStoredRunOpensWithoutItsLogs) {
    const Reply reply = Cli().run("report " SOURCE_DIR "/tests/fixtures/workload-1");
    EXPECT_EQ(reply.status, 0);
    EXPECT_THAT(reply.prose(),
                HasSubstr("use 64 CTAs of 256 threads, block scope, staged TMA: 1000 GB/s"));
    EXPECT_THAT(reply.out, HasSubstr("transfer<<<64, 256, shared>>>"));
}

}  // namespace
}  // namespace shmemtune::test
