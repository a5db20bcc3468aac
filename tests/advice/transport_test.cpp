#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "helpers/pastes.h"
#include "helpers/temp_folder.h"

namespace shmemtune::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;

const std::string infiniband = infiniband_node({"04", "40"});
const std::string wheel =
    " --nvshmem-version 3.9.1 --plugins ibrc,ibdevx,ibgda,gpunetio,ucx,libfabric ";
const std::string efa = matrix({"", ""}) +
                        "hca_id:\trdmap16s27\n\tvendor_id:\t0x1d0f\n\t\tport:\t1\n\t\t\tstate:"
                        "\tPORT_ACTIVE (4)\n\t\t\tlink_layer:\tUnspecified\n";
const std::string fine_grained =
    "api = 'device'\nctas = 128\ntypical_bytes = 16\ncompletion = 'batched'\n";
const std::string no_gdrcopy =
    "Module                  Size  Used by\nnvidia_peermem  16384  0\nnvidia  56823808  2\n";

json transport(const std::string& paste, const std::string& flags = "",
               const std::string& profile = "") {
    const TempFolder folder;
    return ask("transport", paste,
               flags + (profile.empty() ? "" : " --profile " + folder.write("job.toml", profile)))
        .json();
}

std::string gate_that_excludes(const json& advice, const std::string& name) {
    for (const auto& entry : advice["excluded"]) {
        if (entry["transport"] == name) return entry["gate"];
    }
    return "";
}

TEST(Transport, AnUnknownThatCannotBreakTheDefaultDoesNotWithholdIt) {
    const json advice = transport(infiniband);
    EXPECT_EQ(advice["recommendation"], "ibrc");
    EXPECT_EQ(advice["exports"], json({{"NVSHMEM_REMOTE_TRANSPORT", "ibrc"}}));
    EXPECT_EQ(advice["withheld"], nullptr);
    EXPECT_EQ(advice["confidence"], "medium");
    EXPECT_EQ(transport(infiniband + no_gdrcopy, wheel)["confidence"], "high");
}

TEST(Transport, EachOfTheEightHasItsMinimalExports) {
    const std::vector<std::pair<std::string, json>> cases{
        {"ibdevx", {{"NVSHMEM_REMOTE_TRANSPORT", "ibdevx"}}},
        {"ibgda", {{"NVSHMEM_REMOTE_TRANSPORT", "ibrc"}, {"NVSHMEM_IB_ENABLE_IBGDA", "1"}}},
        {"gpunetio",
         {{"NVSHMEM_REMOTE_TRANSPORT", "gpunetio"}, {"NVSHMEM_GPUNETIO_ENABLE_GDAKI", "0"}}},
        {"gpunetio-gdaki",
         {{"NVSHMEM_REMOTE_TRANSPORT", "gpunetio"}, {"NVSHMEM_GPUNETIO_ENABLE_GDAKI", "1"}}},
        {"ucx", {{"NVSHMEM_REMOTE_TRANSPORT", "ucx"}}},
        {"libfabric",
         {{"NVSHMEM_REMOTE_TRANSPORT", "libfabric"}, {"NVSHMEM_LIBFABRIC_PROVIDER", "verbs"}}},
        {"none", {{"NVSHMEM_REMOTE_TRANSPORT", "none"}}}};
    for (const auto& [name, exports] : cases) {
        const json advice =
            transport(infiniband, wheel + "--pes 2 --local-pes 2 --require " + name);
        EXPECT_EQ(advice["recommendation"], name);
        EXPECT_EQ(advice["exports"], exports);
        EXPECT_EQ(gate_that_excludes(advice, "ibrc"), "policy");
    }
}

TEST(Transport, NeverIbgdaWithGdaki) {
    EXPECT_EQ(transport(infiniband + "export NVSHMEM_IB_ENABLE_IBGDA=1\n",
                        wheel + "--require gpunetio-gdaki")["exports"]["NVSHMEM_IB_ENABLE_IBGDA"],
              "0");
    EXPECT_EQ(transport(infiniband + "export NVSHMEM_GPUNETIO_ENABLE_GDAKI=1\n",
                        wheel + "--require ibgda")["exports"]["NVSHMEM_GPUNETIO_ENABLE_GDAKI"],
              "0");
}

TEST(Transport, NoneNeedsProofOfPeerAccess) {
    const std::string one_node = "--pes 2 --local-pes 2";
    EXPECT_EQ(transport(infiniband, one_node)["recommendation"], "none");
    EXPECT_EQ(transport(matrix({"04", "40"}, "SYS") + devinfo("ii"), one_node)["recommendation"],
              "ibrc");
    EXPECT_THAT(transport(matrix({"", ""}, "PHB"), one_node)["withheld"].get<std::string>(),
                HasSubstr("topo -p2p"));
    EXPECT_EQ(transport(infiniband + "export NVSHMEM_DISABLE_P2P=1\n", one_node)["recommendation"],
              "ibrc");
    EXPECT_EQ(gate_that_excludes(transport(infiniband, "--pes 4 --local-pes 2"), "none"),
              "suitable");
}

TEST(Transport, EthernetAloneIsNotRoce) {
    const std::string ethernet = matrix({"04", "40"}) + devinfo("ee");
    const std::string link_local =
        "mlx5_0 1 0 fe80:0000:0000:0000:0000:00ff:fe00:0001 v1 eth0\nmlx5_1 1 0 "
        "fe80:0000:0000:0000:0000:00ff:fe00:0002 v1 eth1\n";
    EXPECT_EQ(transport(ethernet)["recommendation"], nullptr);
    EXPECT_EQ(transport(ethernet)["exports"], json::object());
    EXPECT_EQ(transport(ethernet, "--fabric roce")["recommendation"], "ibrc");
    EXPECT_EQ(transport(ethernet +
                        "mlx5_0 1 3 0000:0000:0000:0000:0000:ffff:c612:0001 198.18.0.1 v2 eth0\n")
                  ["recommendation"],
              "ibrc");
    EXPECT_THAT(transport(ethernet + link_local, "--fabric roce")["withheld"].get<std::string>(),
                HasSubstr("link-local"));
}

TEST(Transport, EfaTakesItsOwnProviderWithPreconditionsApart) {
    const json advice = transport(efa, wheel, fine_grained);
    EXPECT_EQ(advice["exports"], json({{"NVSHMEM_REMOTE_TRANSPORT", "libfabric"},
                                       {"NVSHMEM_LIBFABRIC_PROVIDER", "efa"}}));
    EXPECT_EQ(advice["precondition_exports"],
              json({{"NVSHMEM_DISABLE_CUDA_VMM", "1"}, {"FI_EFA_ENABLE_SHM_TRANSFER", "0"}}));
    EXPECT_EQ(gate_that_excludes(advice, "ibgda"), "runnable");
    EXPECT_EQ(transport(efa, wheel, "features = ['vmm']\n")["recommendation"], nullptr);
    EXPECT_EQ(transport(efa, wheel + "--app deepep")["recommendation"], nullptr);
}

TEST(Transport, AGpuPathNeedsManySmallIndependentMessages) {
    EXPECT_EQ(transport(infiniband, wheel, fine_grained)["recommendation"], "ibgda");
    EXPECT_EQ(transport(infiniband, wheel + "--avoid ibgda", fine_grained)["recommendation"],
              "gpunetio-gdaki");
    EXPECT_EQ(transport(infiniband, wheel + "--goal compatibility", fine_grained)["recommendation"],
              "ibrc");
    for (const char* profile :
         {"api = 'host'\nctas = 128\ntypical_bytes = 16\n",
          "api = 'device'\nctas = 1\ntypical_bytes = 16\n",
          "api = 'device'\nctas = 128\ntypical_bytes = 16384\n",
          "api = 'device'\nctas = 128\ntypical_bytes = 16\ncompletion = 'each'\n"}) {
        EXPECT_EQ(transport(infiniband, wheel, profile)["recommendation"], "ibrc") << profile;
    }
}

TEST(Transport, AConditionalSpecialistIsOnlyTheRunnerUp) {
    const json advice = transport(infiniband, "--nvshmem-version 3.9.1", fine_grained);
    EXPECT_EQ(advice["recommendation"], "ibrc");
    EXPECT_EQ(advice["runner_up"], "ibgda");
}

TEST(Transport, GatesComeBeforePreferences) {
    EXPECT_EQ(transport(infiniband, wheel + "--prefer ibdevx")["recommendation"], "ibdevx");
    const json old =
        transport(infiniband, "--nvshmem-version 3.6.5 --plugins ibrc --prefer gpunetio,ibgda");
    EXPECT_EQ(old["recommendation"], "ibrc");
    EXPECT_EQ(gate_that_excludes(old, "gpunetio"), "built");
    EXPECT_EQ(gate_that_excludes(old, "ibgda"), "built");
    EXPECT_EQ(ask("transport", infiniband, "--plugins ibrc --require ibgda").status, 3);
    EXPECT_EQ(ask("transport", matrix({"0"}) + devinfo("d"), wheel + "--pes 16").status, 3);
}

TEST(Transport, AtomicsWithoutGdrcopyTakeIbdevx) {
    EXPECT_EQ(transport(infiniband + no_gdrcopy, "--nvshmem-version 3.7.2 --plugins ibrc,ibdevx",
                        "operations = ['atomic']\n")["recommendation"],
              "ibdevx");
}

TEST(Transport, DeepEpGetsIbgdaAndNoExportThatItOverwrites) {
    const json advice = transport(infiniband, wheel + "--app deepep --pes 64");
    EXPECT_EQ(advice["recommendation"], "ibgda");
    EXPECT_EQ(advice["exports"], json({{"NVSHMEM_REMOTE_TRANSPORT", "ibrc"}}));
    EXPECT_EQ(advice["queue_pairs"][0]["pes"], 8);
    EXPECT_EQ(advice["queue_pairs"][1]["pes"], 64);
}

TEST(Transport, AHandlerSettingCanRuleIbgdaOut) {
    const auto with = [](const std::string& handler) {
        return transport(
            infiniband + no_gdrcopy + "export NVSHMEM_IBGDA_NIC_HANDLER=" + handler + "\n",
            "--nvshmem-version 3.7.2 --app deepep")["recommendation"];
    };
    EXPECT_EQ(with("cpu_host_memory"), "ibgda");
    EXPECT_EQ(with("cpu"), nullptr);
    EXPECT_EQ(with("cpu_cuda_memory"), nullptr);
}

TEST(Transport, WhatTheJobNeedsMustBeInTheReleaseAndInForce) {
    const std::string old = "--nvshmem-version 3.4.5 --pes 2 --local-pes 2";
    EXPECT_EQ(transport(infiniband, old, "operations = ['float-atomic']\n")["recommendation"],
              nullptr);
    EXPECT_EQ(transport(infiniband, old, "features = ['custom-qps']\n")["recommendation"], nullptr);
    EXPECT_EQ(transport(infiniband, wheel, "features = ['dc-scaling']\n")["precondition_exports"],
              json({{"NVSHMEM_IBGDA_NUM_RC_PER_PE", "0"}}));
}

TEST(Transport, AConfigFileGetsItsReplacementLines) {
    const TempFolder folder;
    const std::string config = folder.write("nvshmem.conf", "NVSHMEM_REMOTE_TRANSPORT=ucx\n");
    const Reply reply = ask("transport", infiniband, wheel + config);
    EXPECT_EQ(
        reply.json()["config_edits"],
        json::array({{{"file", config}, {"name", "NVSHMEM_REMOTE_TRANSPORT"}, {"value", "ibrc"}}}));
    EXPECT_THAT(reply.finding_ids(), Contains("config-file-wins"));
    EXPECT_EQ(transport(infiniband, "--nvshmem-version 3.5.19 " + config)["config_edits"],
              json::array());
}

TEST(Transport, TheReportKeepsItsOrder) {
    const std::string report = Cli().run("transport - --pes 16" + wheel, infiniband).out;
    std::size_t at = 0;
    for (const char* title :
         {"Recommendation: ibrc", "Selection configuration", "System eligibility evidence",
          "Kernel-fit evidence", "Queue pairs", "Runner-up", "Excluded candidates",
          "Confidence and unknowns", "Static follow-up checks"}) {
        ASSERT_NE(at = report.find(title, at), std::string::npos) << title;
    }
}

}  // namespace
}  // namespace shmemtune::test
