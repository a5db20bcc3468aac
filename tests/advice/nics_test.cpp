#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "helpers/pastes.h"
#include "helpers/temp_folder.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

/// Two GPUs whose nearest NIC is the same, so that NVSHMEM's default shares it.
const std::string in_order = infiniband_node({"03", "02"});
const std::string crossed = infiniband_node({"20", "30"});

Reply nics(const std::string& paste, const std::string& version, const std::string& flags = "") {
    return ask("nics", paste,
               "--gpus 0-1 --transport ibrc --nvshmem-version " + version + " " + flags);
}

std::string hcas(const json& mapping) {
    std::vector<std::string> names;
    for (const auto& row : mapping) names.push_back(row["hca"]);
    return join(names, " ");
}

TEST(Nics, SaysWhenTheDefaultIsAlreadyBest) {
    const json advice = nics(infiniband_node({"40", "04"}), "3.7.2").json();
    EXPECT_EQ(advice["delivery"], "default");
    EXPECT_EQ(advice["exports"], json::object());
    EXPECT_EQ(advice["mapping"][0],
              json({{"pe", 0}, {"gpu", 0}, {"hca", "mlx5_1"}, {"port", 1}, {"distance", "PIX"}}));
    EXPECT_EQ(advice["current_mapping"], advice["mapping"]);
}

TEST(Nics, PrefersAFormThatMeansTheSameInEveryRelease) {
    for (const char* version : {"3.4.5", "3.8.0", "3.9.1"}) {
        const Reply reply = nics(in_order, version);
        EXPECT_EQ(reply.json()["exports"],
                  json({{"NVSHMEM_ENABLE_NIC_PE_MAPPING", "1"},
                        {"NVSHMEM_HCA_PE_MAPPING", "mlx5_0:1:1,mlx5_1:1:1"}}));
        EXPECT_EQ(hcas(reply.json()["current_mapping"]), "mlx5_0 mlx5_0");
        EXPECT_THAT(reply.finding_ids(), Contains("shared-near-may-win"));
        EXPECT_THAT(reply.finding_ids(), Not(Contains("needs-ordered-mapping")));
    }
}

TEST(Nics, APlanAgainstTheVerbsOrderNeeds391OrPerRankSettings) {
    const std::string paste = infiniband_node({"30", "20"});
    EXPECT_EQ(nics(paste, "3.9.1").json()["exports"]["NVSHMEM_HCA_PE_MAPPING"],
              "mlx5_1:1:1,mlx5_0:1:1");
    EXPECT_THAT(nics(paste, "3.9.1").finding_ids(), Contains("needs-ordered-mapping"));
    const json older = nics(paste, "3.8.0").json();
    EXPECT_EQ(older["delivery"], "per-rank");
    EXPECT_EQ(older["exports"], json::object());
    EXPECT_EQ(older["per_rank"][0]["exports"]["NVSHMEM_HCA_LIST"], "mlx5_1:1");
}

TEST(Nics, DeepEpNeverGetsASharedMappingSinceEachProcessIsLocalPeZero) {
    const json advice =
        ask("nics", in_order, "--gpus 0-1 --app deepep --nvshmem-version 3.9.1").json();
    EXPECT_EQ(advice["delivery"], "per-rank");
}

TEST(Nics, EachMissingFactWithholdsTheExportsAndNamesItsRemedy) {
    const std::vector<std::tuple<std::string, std::string, std::string>> cases{
        {crossed, "--gpus 0-1 --transport ibrc", "--nvshmem-version"},
        {crossed, "--gpus 0-1 --transport ibrc --nvshmem-version 3.9", "not a full version"},
        {crossed, "--gpus 0-1 --nvshmem-version 3.9.1", "--transport"},
        {crossed, "--transport ibrc --nvshmem-version 3.9.1", "--gpus 0-1"},
        {matrix({"20", "30"}), "--gpus 0-1 --transport ibrc --nvshmem-version 3.9.1",
         "ibv_devinfo"}};
    for (const auto& [paste, flags, remedy] : cases) {
        const Reply reply = ask("nics", paste, flags);
        EXPECT_EQ(reply.status, 3) << flags;
        EXPECT_THAT(reply.json()["withheld"].get<std::string>(), HasSubstr(remedy));
        EXPECT_EQ(reply.json()["exports"], json::object());
        EXPECT_EQ(hcas(reply.json()["mapping"]), "mlx5_0 mlx5_1");
        EXPECT_THAT(Cli().run("nics - " + flags, paste).out, Not(HasSubstr("export NVSHMEM")));
    }
}

TEST(Nics, SparePortsAreTheUsersChoice) {
    const std::string paste = infiniband_node({"0144", "4401"});
    const json unanswered = nics(paste, "3.9.1").json();
    EXPECT_THAT(unanswered["withheld"].get<std::string>(), HasSubstr("--ports all"));
    EXPECT_EQ(hcas(unanswered["mapping"]), "mlx5_0 mlx5_2");
    EXPECT_EQ(hcas(unanswered["all_ports_mapping"]), "mlx5_0 mlx5_1 mlx5_2 mlx5_3");
    EXPECT_EQ(nics(paste, "3.9.1", "--ports all").json()["delivery"], "default");
    EXPECT_EQ(nics(paste, "3.9.1", "--ports subset").json()["delivery"], "environment");
    EXPECT_EQ(nics(paste, "3.7.2", "--ports all").status, 3);
}

TEST(Nics, EveryExcludedPortHasItsReason) {
    const std::string paste = matrix({"000330", "000330"}) + devinfo("deiii");
    const json advice = nics(paste, "3.7.2", "--skip-nics mlx5_2").json();
    EXPECT_EQ(hcas(advice["mapping"]), "mlx5_3 mlx5_4");
    EXPECT_EQ(hcas(advice["excluded"]), "mlx5_0 mlx5_1 mlx5_2 mlx5_5");
    for (std::size_t i = 0;
         const char* reason : {"DOWN", "Ethernet", "--skip-nics", "port listing"}) {
        EXPECT_THAT(advice["excluded"][i++]["reason"].get<std::string>(), HasSubstr(reason));
    }
}

TEST(Nics, AnEthernetPortWithOnlyLinkLocalGidsIsLeftOut) {
    const std::string paste =
        matrix({"03", "03"}) + devinfo("ee") +
        "DEV PORT INDEX GID IPv4 VER DEV\n"
        "mlx5_0 1 0 fe80:0000:0000:0000:0000:00ff:fe00:0001 v1 eth0\n"
        "mlx5_1 1 3 0000:0000:0000:0000:0000:ffff:c612:0001 198.18.0.1 v2 eth1\n";
    EXPECT_EQ(hcas(nics(paste, "3.8.0").json()["mapping"]), "mlx5_1 mlx5_1");
    EXPECT_EQ(nics(paste, "3.8.0").json()["delivery"], "default");
    EXPECT_THAT(nics(paste, "3.7.2").finding_ids(), Contains("picks-excluded-port"));
}

TEST(Nics, UnprovenEthernetDoesNotOutvoteInfiniBand) {
    const std::string paste = matrix({"04333", "40333"}) + devinfo("iieee");
    EXPECT_THAT(nics(paste, "3.9.1").json()["withheld"].get<std::string>(),
                HasSubstr("--link-layer infiniband"));
    EXPECT_EQ(hcas(nics(paste, "3.9.1", "--link-layer infiniband").json()["mapping"]),
              "mlx5_0 mlx5_1");
}

TEST(Nics, APartOfAPortListingIsNotTakenForAllOfIt) {
    const std::string topology = matrix({"04", "40"});
    EXPECT_EQ(nics(topology + "$ ibv_devinfo -d mlx5_0\n" + devinfo("i"), "3.9.1").status, 3);
    EXPECT_THAT(nics(topology + devinfo("i"), "3.9.1").finding_ids(),
                Contains("near-port-unlisted"));
}

TEST(Nics, SettingsThatContradictTheJobAreNamed) {
    EXPECT_THAT(nics(crossed + "export CUDA_VISIBLE_DEVICES=1\n", "3.9.1").finding_ids(),
                Contains("gpus-not-visible"));
    const Reply misnamed = ask("nics", crossed + "export NVSHMEM_REMOTE_TRANSPORT=ibgda\n",
                               "--gpus 0-1 --nvshmem-version 3.9.1");
    EXPECT_EQ(misnamed.status, 3);
    EXPECT_EQ(misnamed.finding_ids().front(), "transport-name-unknown");
}

TEST(Nics, TheFirstNodeDoesNotHideTheOthers) {
    const auto two = [](const std::string& second) {
        const std::string topology = matrix({"03", "30"});
        return ask("advise",
                   "hostname: a1\n" + topology + devinfo("ii") + "NVSHMEM v3.9.1\nhostname: a2\n" +
                       topology + second,
                   "--gpus 0-1 --transport ibrc");
    };
    EXPECT_THAT(two(devinfo("id") + "NVSHMEM v3.9.1\n").finding_ids(),
                Contains("node-lacks-ports"));
    EXPECT_THAT(two(devinfo("ii") + "NVSHMEM v3.7.2\n").finding_ids(), Contains("versions-differ"));
    EXPECT_EQ(two(devinfo("ee") + "NVSHMEM v3.9.1\n").json()["nics"]["missing"][0]["id"],
              "nodes-differ");
}

TEST(Nics, ShowsWhatTheUsersSettingsGiveAndUndoesThem) {
    const std::string paste =
        infiniband_node({"40", "04"}) + "export NVSHMEM_ENABLE_NIC_PE_MAPPING=1\n";
    const Reply reply = nics(paste, "3.9.1");
    EXPECT_EQ(hcas(reply.json()["current_mapping"]), "mlx5_0 mlx5_1");
    EXPECT_EQ(hcas(reply.json()["default_mapping"]), "mlx5_1 mlx5_0");
    EXPECT_EQ(reply.json()["unset"], json({"NVSHMEM_ENABLE_NIC_PE_MAPPING"}));
    EXPECT_THAT(reply.finding_ids(), Contains("settings-not-best"));
}

TEST(Nics, SaysWhenRatesDifferOrPortsCannotBeToldApart) {
    const auto port = [](const std::string& name, const std::string& rate) {
        return "CA '" + name + "'\n\tPort 1:\n\t\tState: Active\n\t\tRate: " + rate +
               "\n\t\tLink layer: InfiniBand\n";
    };
    const auto ids =
        nics(matrix({"11", "11"}) + port("mlx5_0", "400") + port("mlx5_1", "100"), "3.9.1")
            .finding_ids();
    EXPECT_THAT(ids, testing::IsSupersetOf({"rates-differ", "ports-indistinguishable"}));
}

TEST(Nics, ANewerReleaseIsModelledAsTheNewestWithANote) {
    EXPECT_THAT(nics(in_order, "3.12.0").finding_ids(), Contains("release-not-modelled"));
}

TEST(Nics, NodesThatNeedDifferentPlansGetNone) {
    const auto on = [](const std::string& host, const std::string& paste) {
        return "hostname: " + host + "\n" + paste;
    };
    EXPECT_EQ(nics(on("a1", in_order) + on("a2", in_order), "3.9.1").status, 0);
    const std::string mixed = on("a1", in_order) + on("a2", infiniband_node({"30", "20"}));
    EXPECT_THAT(nics(mixed, "3.9.1").json()["withheld"].get<std::string>(), HasSubstr("--node a2"));
    EXPECT_EQ(nics(mixed, "3.9.1").json()["exports"], json::object());
    EXPECT_EQ(hcas(nics(mixed, "3.9.1", "--node a2").json()["mapping"]), "mlx5_1 mlx5_0");
}

TEST(Nics, TheExportsBlockIsShellThatSetsWhatTheJsonSays) {
    const TempFolder folder;
    const std::string flags = "--gpus 0-1 --nvshmem-version 3.9.1";
    const std::string report = Cli().run("advise - " + flags, in_order).out;
    const std::string block = folder.write("block.sh", report.substr(report.rfind("# Transport")));
    const std::string environment = run_shell(". " + block + " && env").output;
    const json exports = ask("advise", in_order, flags).json()["exports"];
    ASSERT_EQ(exports.size(), 3);
    for (const auto& [name, value] : exports.items())
        EXPECT_THAT(environment, HasSubstr(name + "=" + value.get<std::string>() + "\n"));
}

}  // namespace
}  // namespace shmemtune::test
