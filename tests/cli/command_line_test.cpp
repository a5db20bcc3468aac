#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "helpers/pastes.h"
#include "helpers/temp_folder.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string node = infiniband_node({"04", "40"});
const std::string facts = " --nvshmem-version 3.9.1 --gpus 0-1";

TEST(CommandLine, NoArgumentsPrintsTheMenu) {
    const Reply reply = Cli().run("");
    EXPECT_EQ(reply.status, 0);
    EXPECT_THAT(reply.out, HasSubstr("shmemtune advise"));
}

TEST(CommandLine, EveryCommandHasHelp) {
    for (const std::string command : {"advise", "transport", "nics", "exec", "probe"}) {
        EXPECT_THAT(Cli().run("--help").out, HasSubstr(command));
        EXPECT_THAT(Cli().run(command + " --help").out, HasSubstr("Usage: shmemtune " + command));
    }
}

TEST(CommandLine, WrongUsageNamesItsCauseAndPrintsNoAnswer) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"advize", "did you mean advise?"},
        {"advise - --gpu 0", "did you mean --gpus?"},
        {"advise - --transport ibgd", "did you mean ibgda?"},
        {"advise - --format yaml", "it takes text, json, markdown"},
        {"advise - --pes 0", "--pes takes a number from 1"},
        {"advise - --pes 2 --pes 4", "--pes"},
        {"advise - --gpus a", "--gpus takes GPU numbers"},
        {"advise - --gpus 0-999999999", "which is the limit"},
        {"advise - --gpus 0,5", "names GPU 5, but the node has GPUs 0-1"},
        {"advise - --gpus 0,1 --local-pes 4", "one entry for each local PE"},
        {"advise - --gpus 0,1 --pes 1", "cannot have 2 local PEs"},
        {"advise - --app deepep --avoid ibgda", "deepep needs ibgda"},
        {"advise - --require ibrc --avoid ibrc", "both asked for and avoided"},
        {"advise - --fabric roce --link-layer infiniband", "does not run on"},
        {"advise - --nvshmem-version latest", "such as 3.9.1"},
        {"advise - --skip-nics mlx5_9", "which the node does not have"},
        {"advise - --node other", "names no host"},
        {"advise no-such-file", "no-such-file: cannot be opened"}};
    for (const auto& [arguments, cause] : cases) {
        const Reply reply = Cli().run(arguments, node);
        EXPECT_EQ(reply.status, 2) << arguments;
        EXPECT_THAT(reply.err, HasSubstr(cause)) << arguments;
        EXPECT_EQ(reply.out, "") << arguments;
    }
}

TEST(CommandLine, TextThatIsNoEvidenceIsRefusedAloneAndNamedBesideEvidence) {
    EXPECT_EQ(ask("advise", "dear colleague\n").status, 2);
    const TempFolder folder;
    EXPECT_THAT(ask("advise", node, folder.write("note.txt", "dear colleague\n")).finding_ids(),
                testing::Contains("input-not-recognised"));
}

TEST(CommandLine, WithheldOutranksAnError) {
    const std::string broken =
        node + "export NVSHMEM_ENABLE_NIC_PE_MAPPING=1 NVSHMEM_HCA_LIST=mlx5\n";
    EXPECT_EQ(ask("advise", node, facts).status, 0);
    EXPECT_EQ(ask("advise", broken, facts).status, 1);
    EXPECT_EQ(ask("advise", broken, "--nvshmem-version 3.9.1").status, 3);
}

TEST(CommandLine, EachDocumentHasItsSchemaAndFindings) {
    for (const std::string command : {"advise", "transport", "nics", "probe"}) {
        const auto json = ask(command, node).json();
        EXPECT_EQ(json["schema"], "shmemtune/" + command + "/1");
        EXPECT_TRUE(json["findings"].is_array());
    }
}

TEST(CommandLine, ReportsFitThePageAndHaveNoColourInAPipe) {
    const std::string wide = infiniband_node(std::vector<std::string>(8, std::string(18, '3')));
    for (const std::string command : {"advise", "transport", "nics", "probe"}) {
        const std::string out = Cli().run(command + " - --nvshmem-version 3.9.1", wide).out;
        EXPECT_THAT(out, Not(HasSubstr("\033")));
        for (const auto line : split(out, '\n')) EXPECT_LE(line.size(), 100) << line;
    }
}

TEST(CommandLine, WritesTheResultToAFile) {
    const TempFolder folder;
    const Reply reply =
        Cli().run("advise - --format markdown -o " + folder.path() + "/r.md" + facts, node);
    EXPECT_EQ(reply.out, "");
    EXPECT_THAT(folder.read("r.md"), StartsWith("# NVSHMEM advice"));
}

}  // namespace
}  // namespace shmemtune::test
