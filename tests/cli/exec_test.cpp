#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "helpers/pastes.h"
#include "helpers/temp_folder.h"
#include "support/shell.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;

const std::string crossed = infiniband_node({"40", "04"});
const std::string print_choice =
    "sh -c 'echo $NVSHMEM_ENABLE_NIC_PE_MAPPING $NVSHMEM_HCA_LIST $NVSHMEM_HCA_PE_MAPPING'";

std::string list_given(Variables environment, const std::string& flags) {
    Cli cli{std::move(environment)};
    const Reply reply = cli.run("exec " + flags + " -- app", crossed);
    EXPECT_EQ(reply.status, 0) << reply.err;
    return value_of(cli.runner.became_with, "NVSHMEM_HCA_LIST");
}

TEST(Exec, TakesTheLocalRankFromEachLauncher) {
    for (const char* variable :
         {"SLURM_LOCALID", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "LOCAL_RANK"}) {
        EXPECT_EQ(list_given({{variable, "0"}}, "-"), "mlx5_1:1");
        EXPECT_EQ(list_given({{variable, "1"}}, "-"), "mlx5_0:1");
    }
    EXPECT_EQ(list_given({{"SLURM_LOCALID", "0"}, {"LOCAL_RANK", "1"}}, "-"), "mlx5_0:1");
}

TEST(Exec, FollowsTheRanksGpu) {
    EXPECT_EQ(list_given({{"LOCAL_RANK", "0"}}, "- --gpus 1,0"), "mlx5_0:1");
    EXPECT_EQ(list_given({{"LOCAL_RANK", "0"}, {"CUDA_VISIBLE_DEVICES", "1,0"}}, "-"), "mlx5_0:1");
    EXPECT_EQ(list_given({{"SLURM_LOCALID", "0"}, {"CUDA_VISIBLE_DEVICES", "1"}}, "-"), "mlx5_0:1");
}

TEST(Exec, PassesTheProgramsArgumentsUntouched) {
    Cli cli{{{"LOCAL_RANK", "0"}}};
    cli.run("exec --nics mlx5_3 -- app --help -- 'a b' --nics");
    EXPECT_EQ(cli.runner.became, (CommandLine{"app", "--help", "--", "a b", "--nics"}));
}

TEST(Exec, StartsNothingWithoutASoundPlan) {
    const TempFolder home;
    home.write(".nvshmem.conf", "NVSHMEM_HCA_LIST=mlx5_7\n");
    const Variables rank{{"LOCAL_RANK", "1"}};
    const std::vector<std::tuple<Variables, std::string, int, std::string>> cases{
        {{}, "--nics mlx5_0 -- app", 2, "no launcher"},
        {rank, "--nics mlx5_0 -- app", 2, "entries for only 1 rank"},
        {rank, "--nics mlx5_0,,mlx5_1 -- app", 2, "entries such as"},
        {rank, "--nics mlx5_0,mlx5_1", 2, "needs a program"},
        {rank, "--nics a,b --nvshmem-version latest -- app", 2, "takes a version"},
        {rank, "- -- app", 3, "ibv_devinfo"},
        {rank, "--nics a+b,c+d --nvshmem-version 3.7.2 -- app", 3,
         "would not give this rank c:1+d:1"},
        {{{"LOCAL_RANK", "0"}, {"NVSHMEM_HCA_PREFIX", "ibp"}},
         "--nics mlx5_0 -- app",
         3,
         "no usable port"},
        {{{"SLURM_LOCALID", "1"}, {"CUDA_VISIBLE_DEVICES", "0"}}, "- -- app", 2, "add --gpus"},
        {{{"LOCAL_RANK", "0"}, {"HOME", home.path()}},
         "--nics mlx5_0 -- app",
         3,
         ".nvshmem.conf sets NVSHMEM_HCA_LIST"}};
    for (const auto& [environment, arguments, status, cause] : cases) {
        Cli cli{environment};
        const Reply reply = cli.run("exec " + arguments, matrix({"40", "04"}));
        EXPECT_EQ(reply.status, status) << arguments;
        EXPECT_THAT(reply.err, HasSubstr(cause));
        EXPECT_TRUE(cli.runner.became.empty());
    }
}

TEST(Exec, TheRealExecutableBecomesTheProgram) {
    const std::string exec =
        shell_quote(SHMEMTUNE_PATH) + " exec --quiet --nics mlx5_1:1,mlx5_0:1 -- ";
    const Variables environment{{"LOCAL_RANK", "1"}, {"NVSHMEM_HCA_PE_MAPPING", "stale"}};
    EXPECT_EQ(run_shell(exec + print_choice, environment).output, "1 mlx5_0:1\n");
    EXPECT_EQ(run_shell(exec + "sh -c 'exit 42'", environment).status, 42);
    EXPECT_THAT(run_shell(exec + "no-such-program", environment).output,
                HasSubstr("cannot be started"));
}

nlohmann::json wrappers_for(const std::string& paste) {
    return ask("nics", paste, "--gpus 0-1 --transport ibrc --nvshmem-version 3.8.0 --per-rank")
        .json()["wrappers"];
}

TEST(RankWrappers, TheShellScriptDoesWhatExecDoes) {
    const TempFolder folder;
    const std::string script = folder.write_script("bind.sh", wrappers_for(crossed)["shell"]);
    EXPECT_EQ(run_shell(script + " " + print_choice,
                        {{"SLURM_LOCALID", "0"}, {"NVSHMEM_HCA_PE_MAPPING", "stale"}})
                  .output,
              "1 mlx5_1:1\n");
    EXPECT_EQ(run_shell(script + " " + print_choice, {{"SLURM_LOCALID", "0"}, {"LOCAL_RANK", "1"}})
                  .output,
              "1 mlx5_0:1\n");
    EXPECT_EQ(run_shell(script + " true", {{"SLURM_LOCALID", "2"}}).status, 2);
}

TEST(RankWrappers, ThePythonFunctionGoesByTheGpusBusId) {
    const TempFolder folder;
    const std::string bus_ids = "index, pci.bus_id\n0, 00000000:1B:00.0\n1, 00000000:9C:00.0\n";
    // CUDA's device 0 is the node's second GPU, as in a worker that sees only its own.
    const std::string worker = R"(
class Cuda:
    def cuInit(self, flags): return 0
    def cuDeviceGet(self, gpu, device): return 0
    def cuDeviceGetPCIBusId(self, bus, size, gpu): bus.value = b"0000:9C:00.0"
ctypes.CDLL = lambda name: Cuda()
bind_nics(0)
print(os.environ["NVSHMEM_ENABLE_NIC_PE_MAPPING"], os.environ["NVSHMEM_HCA_LIST"])
)";
    const std::string program = folder.write(
        "worker.py", wrappers_for(crossed + bus_ids)["python"].get<std::string>() + worker);
    EXPECT_EQ(run_shell("python3 " + program).output, "1 mlx5_0:1\n");
}

}  // namespace
}  // namespace shmemtune::test
