#include "nvshmem/nic_choice.h"

#include <gtest/gtest.h>

#include <numeric>

#include "helpers/settings.h"
#include "nvshmem/queue_pairs.h"

namespace shmemtune::test {
namespace {

/// A row of digits for each PE: its distance to each of mlx5_0, mlx5_1 and so on.
/// Returns each PE's NICs, as in "2,3;0,1", or "fails".
std::string picked(const std::vector<std::string>& rows, const char* version,
                   const char* settings = "", Transport transport = Transport::ibrc) {
    PluginView view;
    for (std::size_t nic = 0; nic < rows.front().size(); ++nic)
        view.ports.push_back({{"mlx5_" + std::to_string(nic)}});
    for (const std::string& row : rows) {
        auto& distances = view.distances.emplace_back();
        for (const char digit : row) distances.emplace_back(static_cast<Distance>(digit - '0'));
    }
    std::vector<std::size_t> gpus(rows.size());
    std::iota(gpus.begin(), gpus.end(), 0);
    const NicChoice choice = choose_nics(view, gpus, transport, release(version),
                                         {settings_of(settings), release(version)});
    std::vector<std::string> pes;
    for (const auto& ports : choice.ports) {
        std::vector<std::string> numbers;
        for (const std::size_t port : ports) numbers.push_back(std::to_string(port));
        pes.push_back(join(numbers, ","));
    }
    return choice.outcome == NicChoice::Outcome::chosen ? join(pes, ";") : "fails";
}

const std::vector<std::string> two_by_four(2, "1111");
const std::vector<std::string> four_by_four(4, "1111");

TEST(NicChoice, ByDefaultTheFirstPeMovesAndDistanceIsNeverTraded) {
    EXPECT_EQ(picked({"11", "11"}, "3.9.1"), "1;0");
    EXPECT_EQ(picked({"01", "01"}, "3.9.1"), "1;0");
    EXPECT_EQ(picked({"03", "03"}, "3.9.1"), "0;0");
    EXPECT_EQ(picked({"33", "33", "33", "33"}, "3.9.1"), "1;1;0;0");
    EXPECT_EQ(picked({"1144", "1144", "4411", "4411"}, "3.9.1"), "1;0;3;2");
    EXPECT_EQ(picked({"0344", "4403"}, "3.9.1"), "0;2");
}

TEST(NicChoice, Release345BalancesOnlyItsFirstPicks) {
    const std::vector<std::string> rows{"11114444", "11114444", "44441111", "44441111"};
    EXPECT_EQ(picked(rows, "3.5.19", "IBGDA_ENABLE_MULTI_PORT=1", Transport::ibgda),
              "2,3;0,1;6,7;4,5");
    EXPECT_EQ(picked(rows, "3.4.5", "IBGDA_ENABLE_MULTI_PORT=1", Transport::ibgda),
              "2,3;0,1;4,5;4,5");
}

TEST(NicChoice, SeveralNicsAreOnByDefaultFrom380) {
    EXPECT_EQ(picked(two_by_four, "3.7.2"), "2;0");
    EXPECT_EQ(picked(two_by_four, "3.8.0"), "2,3;0,1");
    EXPECT_EQ(picked(two_by_four, "3.8.0", "ENABLE_MULTI_PORT=0"), "2;0");
    EXPECT_EQ(picked(two_by_four, "3.8.0", "IBGDA_ENABLE_MULTI_PORT=0"), "2;0");
    EXPECT_EQ(picked(two_by_four, "3.8.0", "MAX_NICS_PER_PE=1"), "2;0");
}

TEST(NicChoice, WrittenOrderAndRepeatsCountOnlyFrom391) {
    const char* reversed =
        "ENABLE_NIC_PE_MAPPING=1 HCA_PE_MAPPING=mlx5_3:1:1,mlx5_2:1:1,mlx5_1:1:1,mlx5_0:1:1";
    const char* repeated =
        "ENABLE_NIC_PE_MAPPING=1 HCA_PE_MAPPING=mlx5_0:1:1,mlx5_0:1:1,mlx5_1:1:1,mlx5_1:1:1";
    EXPECT_EQ(picked(four_by_four, "3.8.0", reversed), "0;1;2;3");
    EXPECT_EQ(picked(four_by_four, "3.9.1", reversed), "3;2;1;0");
    EXPECT_EQ(picked(four_by_four, "4.0.0", reversed), "3;2;1;0");
    EXPECT_EQ(picked(four_by_four, "3.8.0", repeated), "0;1;0;1");
    EXPECT_EQ(picked(four_by_four, "3.9.1", repeated), "0;0;1;1");
}

TEST(NicChoice, AListNeedsTheFlagFrom380) {
    EXPECT_EQ(picked({"0333"}, "3.7.2", "HCA_LIST=mlx5_2:1"), "2");
    EXPECT_EQ(picked({"0333"}, "3.8.0", "HCA_LIST=mlx5_2:1"), "0");
    EXPECT_EQ(picked({"0333"}, "3.8.0", "ENABLE_NIC_PE_MAPPING=1 HCA_LIST=mlx5"), "fails");
}

TEST(NicChoice, TheFlagAloneIgnoresDistance) {
    EXPECT_EQ(picked({"40", "04"}, "3.9.1", "ENABLE_NIC_PE_MAPPING=off"), "0;1");
}

TEST(NicChoice, UnevenBlocksAreCutToTheSmallest) {
    const char* five = "ENABLE_NIC_PE_MAPPING=1 HCA_PE_MAPPING=mlx5_0,mlx5_1,mlx5_2,mlx5_3,mlx5_4";
    EXPECT_EQ(picked({"11111", "11111"}, "3.8.0", five), "0,1;3,4");
    EXPECT_EQ(picked({"11111", "11111"}, "3.8.0", "ENABLE_NIC_PE_MAPPING=1 HCA_LIST=^none"),
              "0,1;2,3");
}

TEST(NicChoice, DistanceComesFromTheSysfsPaths) {
    const PciPlace gpu{
        .numa_node = 0,
        .sysfs_path =
            "/sys/devices/pci0000:00/0000:00:01.0/0000:01:00.0/0000:02:00.0/0000:03:00.0"};
    const auto to = [&](const char* path, int numa_node) {
        return path_distance(gpu, {.numa_node = numa_node, .sysfs_path = path});
    };
    EXPECT_EQ(to("/sys/devices/pci0000:00/0000:00:01.0/0000:01:00.0/0000:02:01.0/0000:04:00.0", 0),
              Distance::pix);
    EXPECT_EQ(to("/sys/devices/pci0000:00/0000:00:01.0/0000:09:00.0", 0), Distance::pxb);
    EXPECT_EQ(to("/sys/devices/pci0000:00/0000:00:02.0/0000:05:00.0", 0), Distance::phb);
    EXPECT_EQ(to("/sys/devices/pci0000:40/0000:40:01.0", 0), Distance::node);
    EXPECT_EQ(to("/sys/devices/pci0000:80/0000:80:01.0", 1), Distance::sys);
}

TEST(QueuePairs, GrowWithTheWorldUnlessIbgdaUsesDc) {
    const auto count = [](Transport transport, const char* settings) {
        return count_queue_pairs(transport, Transport::none, 64,
                                 {settings_of(settings), std::nullopt})
            ->count;
    };
    EXPECT_EQ(count(Transport::ibrc, ""), 64 * 2);
    EXPECT_EQ(count(Transport::ibrc, "IB_NUM_RC_PER_DEVICE=4"), 64 * 5);
    EXPECT_EQ(count(Transport::ibgda, "IBGDA_NUM_RC_PER_PE=8 IBGDA_NUM_DCI=1 IBGDA_NUM_DCT=2"),
              8 * 63 + 3);
    EXPECT_EQ(count(Transport::ibgda, "IBGDA_NUM_RC_PER_PE=0 IBGDA_NUM_DCI=16 IBGDA_NUM_DCT=2"),
              18);
}

}  // namespace
}  // namespace shmemtune::test
