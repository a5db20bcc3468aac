#include <gmock/gmock.h>

#include "helpers/bench_site.h"
#include "helpers/sites.h"
#include "support/format.h"
#include "support/socket.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

const Site& local_site() {
    static const Site site{"local", {{"PATH", value_of(process_environment(), "PATH")}}};
    return site;
}

struct NamedSite {
    const char* name;
    const Site& (*site)();
};

class BenchUnder : public testing::TestWithParam<NamedSite> {
protected:
    void SetUp() override {
        if (!real_.missing.empty()) GTEST_SKIP() << real_.missing;
    }

    Reply bench(const std::string& fault, const std::string& arguments) {
        site_.environment["NVSHMEM_STAND_IN"] = fault;
        return site_.bench(arguments + " --launcher " + real_.launcher);
    }

    const Site& real_ = GetParam().site();
    BenchSite site_{real_.environment};
};

TEST_P(BenchUnder, AHealthyJobGivesACompletePackage) {
    const Reply reply = bench("", "sanity");
    EXPECT_EQ(reply.json()["status"], "complete") << reply.json()["findings"];
    // Only the allocation shows a second node without --hosts.
    EXPECT_EQ(run_statuses(reply.json()), real_.launcher == "srun" ? "valid valid" : "valid");
}

TEST_P(BenchUnder, AFailedRankEndsItsRunAndNoOther) {
    const Reply reply = bench("fail:p_latency", "p_latency g_latency --nodes 1");
    EXPECT_EQ(reply.status, 1);
    EXPECT_EQ(run_statuses(reply.json()), "invalid valid");
    EXPECT_THAT(reply.finding_ids(), Contains("run-failed"));
    EXPECT_THAT(site_.folder.read("out/same-node/02-p_latency.stderr"),
                HasSubstr("the stand-in fails"));
}

TEST_P(BenchUnder, AHungRankEndsAtTheTimeLimit) {
    const Reply reply = bench("hang:g_latency", "p_latency g_latency --nodes 1 --timeout 6");
    EXPECT_EQ(run_statuses(reply.json()), "valid invalid");
    EXPECT_THAT(reply.finding_ids(), Contains("timed-out"));
    const std::string pids = site_.folder.read("pids");
    ASSERT_EQ(words(pids, "\n").size(), 2);
    for (const auto pid : words(pids, "\n"))
        EXPECT_TRUE(eventually([&] { return !is_running(std::string(pid)); }));
}

TEST_P(BenchUnder, RanksThatLandOnOneNodeOfTwoRunNoBenchmark) {
    if (real_.launcher == "local") GTEST_SKIP() << "it refuses two nodes";
    // The MPI sites' two hosts are one machine.
    const Reply reply =
        real_.hosts.empty()
            ? site_.bench("sanity --nodes 2 --launcher 'srun --overlap -N1 -n{pes}'")
            : bench("", "sanity --nodes 2 --hosts " + join(real_.hosts, ","));
    EXPECT_EQ(reply.status, 1);
    EXPECT_EQ(reply.finding_ids().front(), "wrong-placement");
    EXPECT_EQ(site_.folder.read("out/two-node/01-init.status"), "");
}

TEST_P(BenchUnder, AFullDiskKeepsTheFinishedRunsAndPrintsTheLast) {
    if (site_.shell("mkdir out && unshare -rm mount -t tmpfs none out").status != 0)
        GTEST_SKIP() << "no file system can be mounted here";
    site_.environment["NVSHMEM_STAND_IN"] = "flood:g_latency";
    site_.folder.write("full.sh",
                       "mount -t tmpfs -o size=1m none out\n" +
                           BenchSite::command("p_latency g_latency p_rate --nodes 1 --launcher " +
                                              real_.launcher) +
                           "\ncp -r out kept");
    const Reply reply = site_.shell("unshare -m sh full.sh 2>/dev/null || unshare -rm sh full.sh");
    EXPECT_EQ(run_statuses(reply.json()), "valid valid incomplete");
    EXPECT_THAT(reply.json()["findings"][0]["message"].get<std::string>(),
                HasSubstr("No space left"));
    EXPECT_EQ(run_statuses(site_.shell("shmemtune bench --collect kept --format json").json()),
              "valid incomplete incomplete");
}

INSTANTIATE_TEST_SUITE_P(Launchers, BenchUnder,
                         testing::Values(NamedSite{"local", local_site},
                                         NamedSite{"open_mpi", open_mpi_site},
                                         NamedSite{"hydra", hydra_site},
                                         NamedSite{"slurm", slurm_site}),
                         [](const auto& named) { return named.param.name; });

TEST(BenchPair, TwoContainersEachGetThePackage) {
    const BenchSite site;
    const std::string pair =
        formatted("sanity --master 127.0.0.1:{} --node-rank ", free_port("127.0.0.1"));
    const Reply reply = site.shell("mkdir other; (cd other; " + BenchSite::command(pair + "1") +
                                   " >/dev/null) & " + BenchSite::command(pair + "0") + "; wait");
    EXPECT_EQ(reply.json()["status"], "complete") << reply.json()["findings"];
    EXPECT_EQ(reply.json()["placements"][0]["name"], "two-node");
    EXPECT_EQ(site.folder.read("other/out/results.csv"), site.folder.read("out/results.csv"));
}

/// Four GPUs, each on a switch with one InfiniBand NIC.
void write_sysfs(const TempFolder& folder) {
    for (int i = 0; i < 4; ++i) {
        const std::string bridge =
            formatted("/sys/devices/pci0000:{0}0/0000:{0}0:01.0/0000:{0}1:00.0", i + 1);
        const std::string gpu = formatted("{0}/0000:{1}2:00.0/0000:{1}3:00.0", bridge, i + 1);
        const std::string nic = formatted("{0}/0000:{1}2:01.0/0000:{1}4:00.0", bridge, i + 1);
        const std::string device = formatted("root/sys/class/infiniband/mlx5_{}", 3 - i);
        for (const std::string& path : {gpu, nic})
            folder.write("root" + path + "/numa_node", "0\n");
        folder.link(formatted("root/sys/bus/pci/drivers/nvidia/{}", base_name(gpu)), gpu);
        folder.link(device + "/device", nic);
        folder.write(device + "/ports/1/state", "4: ACTIVE\n");
        folder.write(device + "/ports/1/link_layer", "InfiniBand\n");
        folder.write(device + "/ports/1/rate", "400 Gb/sec (4X NDR)\n");
        folder.write(device + "/ports/1/hw_counters/packet_seq_err", "5\n");
    }
}

TEST(BenchRails, TheSlowRailIsNamedWithTheCountersThatRose) {
    if (!slurm_site().missing.empty()) GTEST_SKIP() << slurm_site().missing;
    BenchSite site(slurm_site().environment);
    write_sysfs(site.folder);
    site.environment["NVSHMEM_STAND_IN"] = "slow:mlx5_1:1";
    site.environment["NVSHMEM_STAND_IN_COUNTER"] =
        site.folder.path() + "/root/sys/class/infiniband/mlx5_1/ports/1/hw_counters/packet_seq_err";
    const Reply reply = site.bench("rails --root root");
    const nlohmann::json report = reply.json();
    ASSERT_EQ(run_statuses(report), "valid valid valid valid valid") << report["findings"];
    EXPECT_EQ(reply.status, 1);
    EXPECT_EQ(reply.finding_ids(), std::vector<std::string>{"slow-rail"});
    EXPECT_THAT(report["findings"][0]["message"].get<std::string>(),
                testing::AllOf(HasSubstr("Rail 2 (GPU 2 on mlx5_1:1"),
                               HasSubstr("retransmit counters rose")));
    for (std::size_t rail = 0; rail < 4; ++rail) {
        EXPECT_NEAR(report["rails"][rail]["together"].get<double>(), rail == 2 ? 24.1 : 48.1, 0.01);
        EXPECT_EQ(report["rails"][rail]["counters_alone"].size(), rail == 2 ? 2 : 0);
    }
    EXPECT_THAT(site.shell("shmemtune report out").prose(), HasSubstr("48.1 48.1 50.0"));

    site.folder.write("root/sys/class/infiniband/mlx5_3/ports/1/counters/port_xmit_data", "0\n");
    const Reply idle = site.shell("rm -r out; " + BenchSite::command("rails --root root --gpus 0"));
    EXPECT_EQ(idle.finding_ids(), std::vector<std::string>{"rail-not-used"});
}

}  // namespace
}  // namespace shmemtune::test
