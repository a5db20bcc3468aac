#include "measure/catalogue/perftests.h"

#include <gmock/gmock.h>

#include "helpers/bench_site.h"
#include "helpers/sites.h"
#include "support/error.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;

class Perftests : public testing::Test {
protected:
    void install(const std::string& path, const std::string& arguments,
                 const std::string& program = "") {
        site_.folder.write_script("nvshmem/bin/perftest/" + path, program);
        site_.folder.write("nvshmem/share/src/perftest/" + path + ".args", arguments);
    }

    std::vector<std::string> commands(const std::string& name, const std::string& variant = "",
                                      const Sweep& sweep = {}) {
        std::vector<std::string> all;
        for (const RunSpec& run :
             perftest_runs(name, {site_.folder.path() + "/nvshmem/bin/perftest", variant}, sweep)) {
            all.push_back(run.missing.empty()
                              ? std::to_string(run.processes) + "x " + join(run.arguments, " ")
                              : "missing");
        }
        return all;
    }

    BenchSite site_;
};

using Lines = std::vector<std::string>;

TEST_F(Perftests, TakeTheFirstLineOfTheirArgsThatIsOneWay) {
    install("device/pt-to-pt/shmem_put_bw", "\r\n--bidir -n 9\r\n-n 200\r\n");
    EXPECT_EQ(commands("shmem_put_bw"), Lines{"3x -n 200"});
    EXPECT_EQ(commands("shmem_put_bw", "all"), (Lines{"3x --bidir -n 9", "3x -n 200"}));
    EXPECT_EQ(commands("shmem_put_bw", "", {.sizes = {4, 8, 16}, .ctas = {"8"}}),
              Lines{"3x -n 200 -b 4 -e 16 -c 8"});
}

TEST_F(Perftests, SeveralVariantsAreTheUsersChoice) {
    install("device/pt-to-pt/shmem_atomic_ping_pong_latency", "add\nswap\n");
    EXPECT_THROW(commands("shmem_atomic_ping_pong_latency"), UserError);
    EXPECT_EQ(commands("shmem_atomic_ping_pong_latency", "2"), Lines{"3x -a swap"});
}

TEST_F(Perftests, OnlyAProgramThatKnowsTheFlagIsToldToRepeat) {
    install("device/pt-to-pt/shmem_get_bw", "-n 1", "usage: -r, --repetitions <n>");
    EXPECT_EQ(commands("shmem_get_bw"), Lines{"1x -n 1 --repetitions 3"});
}

TEST_F(Perftests, APresetReportsWhatIsMissingAndSubstitutesNothing) {
    install("host/coll/sync_on_stream", "-n 5\n-n 5 --cudagraph");
    site_.folder.write("nvshmem/share/src/perftest/perftest-p2p-cudagraph.list",
                       "/host/coll/sync_on_stream\n/host/coll/barrier_on_stream\n");
    EXPECT_EQ(commands("perftest-p2p-cudagraph"), (Lines{"3x -n 5 --cudagraph", "missing"}));
    EXPECT_EQ(commands("perftest-ib"), Lines{"missing"});
    EXPECT_EQ(commands("shmem_put_lat"), Lines{});
    EXPECT_THAT(site_.shell("shmemtune bench sync_on_stream --prefix nvshmem").err,
                HasSubstr("add --pes N"));
}

TEST_F(Perftests, ThreeProcessesGiveOneCurveOfThreeRepetitions) {
    if (!hydra_site().missing.empty()) GTEST_SKIP() << hydra_site().missing;
    install("device/pt-to-pt/shmem_put_latency", "-e 4", R"(#!/bin/sh
echo "mype: $PMI_RANK mype_node: $PMI_RANK device name: Stand-in bus id: 6 "
[ -z "$NVSHMEM_DEBUG" ] || echo "a:1:1 [0] NVSHMEM INFO Successfully initialized the transport: ibrc"
[ -z "$NVSHMEM_DEBUG" ] || echo "a:1:1 [0] NVSHMEM INFO More than 1 PE per GPU detected."
[ "$PMI_RANK$NVSHMEM_MACHINE_READABLE_OUTPUT" = 01 ] || exit 0
echo x >>launches
echo "&&&& PERF shmem_put_latency___Thread___size__4___latency $(wc -l <launches).000000 -us"
)");
    site_.folder.write("nvshmem/lib/libnvshmem_host.so.3", "");
    const Reply reply = site_.shell(
        "shmemtune bench shmem_put_latency shmem_get_bw --prefix nvshmem --launcher hydra --format "
        "json");
    const nlohmann::json report = reply.json();
    ASSERT_EQ(run_statuses(report), "valid incomplete") << report["findings"];
    EXPECT_EQ(report["curves"][0]["points"][0]["samples"], nlohmann::json({2.0, 3.0, 4.0}));
    EXPECT_EQ(report["curves"][0]["shares_gpu"], true);
    EXPECT_THAT(reply.finding_ids(), testing::ElementsAre("test-missing", "noisy",
                                                          "perftest-time-sliced", "shared-gpu"));
}

}  // namespace
}  // namespace shmemtune::test
