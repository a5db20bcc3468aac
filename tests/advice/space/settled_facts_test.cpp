#include <filesystem>

#include "advice/space/planning.h"
#include "evidence/probe/linked_library.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;

const std::string newest_with_plugins = "--auto --nvshmem-version 3.9.1 --plugins ibrc,ibgda ";

TEST(SpaceFacts, RanksThatAreSpreadOrDoNotFitSpanNodes) {
    for (const char* launcher : {"mpirun -np 16 --map-by ppr:8:node:PE=4", "mpirun -np 4 --pernode",
                                 "mpirun -np 8 --map-by node", "mpirun -np 16"})
        EXPECT_NE(levels_of(plan_of(newest_with_plugins + "-- " + launcher + " app"), "transport"),
                  "")
            << launcher;
    for (const char* rest :
         {"-- mpirun -np 8 --map-by ppr:8:node app", "--local-pes 16 -- mpirun -np 16 app"})
        EXPECT_EQ(levels_of(plan_of(newest_with_plugins + rest), "transport"), "") << rest;
}

TEST(SpaceFacts, FactsThatDisagreeAreReported) {
    const std::string ampere = eight_rails + "index, compute_cap\n0, 8.0\n";
    const auto ids = [](const std::string& rest, const std::string& evidence = eight_rails) {
        return finding_ids_of(plan_of(newest_with_plugins + rest, {}, evidence));
    };
    EXPECT_THAT(ids("--pes 16 -- mpirun -np 8 app"), HasSubstr("stated-size-differs"));
    EXPECT_THAT(ids("--arch sm_90", ampere), HasSubstr("stated-architecture-differs"));
    EXPECT_THAT(ids("--fabric roce"), HasSubstr("stated-fabric-differs"));
    EXPECT_THAT(ids("", eight_rails + "$ env\nNVSHMEM_QP_DEPTH=256\n"),
                HasSubstr("evidence-settings-unused"));
    EXPECT_THAT(ids("--pes 8 --arch sm_80 --fabric infiniband -- mpirun -np 8 app", ampere),
                testing::Not(HasSubstr("stated-")));
}

TEST(SpaceFacts, WhatNeedsAnUnseenNicOrGpuWaitsForItsFlag) {
    const std::string workstation = matrix({"", ""}, "SYS");
    const auto bare = plan_of(newest_with_plugins, {}, workstation);
    EXPECT_EQ(levels_of(bare, "QP_DEPTH"), "");
    EXPECT_EQ(levels_of(bare, "TMA_POLICY"), "");
    EXPECT_THAT(finding_ids_of(bare), HasSubstr("gpu-unknown"));
    EXPECT_NE(
        levels_of(plan_of(newest_with_plugins + "--arch sm_90", {}, workstation), "TMA_POLICY"),
        "");
    EXPECT_EQ(levels_of(plan_of(newest_with_plugins + "--pes 1"), "TMA_POLICY"), "");
    EXPECT_EQ(levels_of(plan_of("--auto --fabric efa" + two_full_nodes), "DISABLE_NVLS"), "");
}

TEST(SpaceFacts, DeepEpGetsNoSettingThatItBypassesAndNoShorterQueue) {
    const auto planned = plan_of("--auto --app deepep" + two_full_nodes);
    for (const char* name :
         {"IBGDA_RC_MAP_BY", "IBGDA_NUM_REQUESTS_IN_BATCH", "PROXY_REQUEST_BATCH_MAX"})
        EXPECT_EQ(levels_of(planned, name), "") << name;
    EXPECT_THAT(levels_of(planned, "QP_DEPTH"), testing::Not(HasSubstr("256")));
}

TEST(SpaceFacts, AskedValuesThatAreDeadOrFatalHereStayInWithAWarning) {
    for (const auto& [arguments, id] :
         Assignments{{"--env NVSHMEM_HCA_LIST=mlx5_0,mlx5_1", "setting-cannot-act"},
                     {"--env QP_DEPTH=256,512", "setting-lacks-prefix"},
                     {"--env NVSHMEM_IBGDA_SUPPORT=1", "setting-for-build"},
                     {"--env NVSHMEM_HCA_LIST=mlx5_77 --env NVSHMEM_ENABLE_NIC_PE_MAPPING=1",
                      "hca-list-matches-nothing"},
                     {"--env NVSHMEM_REMOTE_TRANSPORT=ucx", "transport-cannot-start"},
                     {"--env NVSHMEM_REDUCE_ALGO=3,9", "setting-value-invalid"},
                     {"--env NVSHMEM_QP_DEPTH=256 --app deepep", "deepep-needs-depth"},
                     {"--auto --keep transport --env NVSHMEM_IB_ENABLE_IBGDA=1", "keep-overridden"},
                     {"--param N=8,32:1000 -- app {N}", "range-taken-as-text"}}) {
        const auto planned = plan_of(two_full_nodes + arguments);
        EXPECT_THAT(finding_ids_of(planned), HasSubstr(id)) << arguments;
        EXPECT_FALSE(planned.is_withheld()) << arguments;
    }
    EXPECT_EQ(finding_ids_of(plan_of(two_full_nodes + "--env NVSHMEM_QP_DEPTH=256,512")), "");
}

TEST(SpaceFacts, ABrokenSettingOfTheBaselineIsNamedBeforeAnyLaunch) {
    EXPECT_THAT(
        finding_ids_of(plan_of("--auto" + two_full_nodes, {{"NVSHMEM_DISABLE_P2P", "off"}})),
        HasSubstr("switch-means-on"));
}

TEST(SpaceFacts, ExportsHoldTheSettingsThatTheWinnerRestsOn) {
    const auto planned =
        plan_of(two_full_nodes + "--env NVSHMEM_IBGDA_NUM_RC_PER_PE=8",
                {{"NVSHMEM_IB_ENABLE_IBGDA", "1"}, {"NVSHMEM_SYMMETRIC_SIZE", "2G"}});
    const auto winner = candidate_of(planned, "IBGDA_NUM_RC_PER_PE=8");
    EXPECT_EQ(
        tune::exports_of(planned, winner).set,
        (Assignments{{"NVSHMEM_IBGDA_NUM_RC_PER_PE", "8"}, {"NVSHMEM_IB_ENABLE_IBGDA", "1"}}));
    EXPECT_THAT(join(tune::config_text(planned, winner).omissions, " "),
                HasSubstr("NVSHMEM_SYMMETRIC_SIZE"));
}

TEST(SpaceFacts, RangesMayBeNegativeOrPaddedAndMalformedOnesAreRefused) {
    const auto values = [](const std::string& list) {
        return levels_of(plan_of("--param N=" + list + " -- app {N}"), "N");
    };
    EXPECT_EQ(values("-1..1"), "-1 0 1");
    EXPECT_EQ(values("08..10"), "08 09 10");
    EXPECT_EQ(values("../a,../b"), "../a ../b");
    for (const char* list : {"1...4", "1..", "1..99999999999", "1K..4K", "32:1000"})
        EXPECT_THROW(values(list), UserError) << list;
}

TEST(SpaceFacts, TheReleaseIsTheOneThatTheLoaderWouldGiveTheProgram) {
    const TempFolder folder;
    folder.write("empty.c", "int main() {}\n");
    for (const char* release : {"3.4.5", "3.9.1"}) {
        folder.write(std::string(release) + "/version.txt",
                     std::string("NVSHMEM_BASE_VERSION := ") + release + "\n");
        folder.write(std::string(release) + "/lib/nvshmem_transport_ibrc.so", "");
    }
    const CommandResult built = run_shell("cd " + shell_quote(folder.path()) + R"( &&
        gcc -shared empty.c -Wl,-soname,libnvshmem_host.so.3 -o 3.9.1/lib/libnvshmem_host.so.3 &&
        cp 3.9.1/lib/libnvshmem_host.so.3 3.4.5/lib &&
        link() { gcc empty.c -Wl,--no-as-needed "$@"; } &&
        own='3.9.1/lib/libnvshmem_host.so.3 -Wl,-rpath,$ORIGIN/3.9.1/lib' &&
        link $own -Wl,--disable-new-dtags -o rpath && link $own -Wl,--enable-new-dtags -o runpath &&
        link -shared $own -o libown.so && link -L. -lown -Wl,-rpath,'$ORIGIN' -o indirect)");
    ASSERT_EQ(built.status, 0) << built.output;

    const Variables older_first{{"LD_LIBRARY_PATH", folder.path() + "/3.4.5/lib"}};
    const auto library = [&](const char* program, const Variables& environment) {
        return linked_host_library(folder.path() + "/" + program, environment, {}).value_or("");
    };
    EXPECT_THAT(library("rpath", older_first), HasSubstr("/3.9.1/"));
    EXPECT_THAT(library("runpath", older_first), HasSubstr("/3.4.5/"));
    EXPECT_THAT(library("indirect", {}), HasSubstr("/3.9.1/"));
    EXPECT_EQ(library("empty.c", older_first), "");

    const std::string command = " -- " + folder.path() + "/rpath";
    EXPECT_EQ(plan_of("--auto" + command, older_first).release, parse_version("3.9.1"));
    EXPECT_THAT(finding_ids_of(plan_of("--auto --nvshmem-version 3.4.5" + command)),
                HasSubstr("linked-release-differs"));
}

}  // namespace
}  // namespace shmemtune::test
