#include "advice/space/planning.h"
#include "advice/space/values.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(SpaceAsked, PutsTheBaselineFirstAndEachValueOnce) {
    struct Case {
        std::string arguments;
        Variables environment;
        std::string name;
        std::string levels;
    };
    for (const auto& [arguments, environment, name, levels] : std::vector<Case>{
             {"--param N=4,1,4,2 -- app {N}", {}, "N", "4 1 2"},
             {"--param N=1..3 --build 'make N={N}'", {}, "N", "1 2 3"},
             {"--param N=256,64:512 -- app {N}", {}, "N", "256 64 128 512"},
             {"--param N=512KiB:2MiB -- app {N}", {}, "N", "512KiB 1MiB 2MiB"},
             {"--param N=1:2,1:4 -- app {N}", {}, "N", "1:2 1:4"},
             {"--param N=5,12:30 -- app {N}", {}, "N", "5 12:30"},
             {"--env X=a,b", {}, "X", "unset a b"},
             {"--env X=a,b,unset", {{"X", "b"}}, "X", "b a unset"},
             {"--env NVSHMEM_QP_DEPTH=256,1024", {}, "QP_DEPTH", "1024 256"},
             {"--env NVSHMEM_QP_DEPTH=256,1024",
              {{"NVSHMEM_QP_DEPTH", "0x100"}},
              "QP_DEPTH",
              "0x100 1024"},
             {"--env NVSHMEM_REDUCE_SCRATCH_SIZE=1M,1024K", {}, "REDUCE_SCRATCH_SIZE", "unset 1M"},
             {"--env NVSHMEM_MAX_CTAS=1,4", {}, "MAX_CTAS", "unset 1 4"},
             {"--env NVSHMEM_IBGDA_RC_MAP_BY=cta,none", {}, "IBGDA_RC_MAP_BY", "unset cta none"},
             {"--env NVSHMEM_IBGDA_RC_MAP_BY=sm,cta --nvshmem-version 3.7.2",
              {},
              "IBGDA_RC_MAP_BY",
              "cta sm"},
         })
        EXPECT_EQ(levels_of(plan_of(arguments, environment), name), levels) << arguments;
}

TEST(SpaceAsked, OrdersNumbersButNotSpecialValues) {
    using tune::place_in_order;
    EXPECT_EQ(place_in_order("", "4K"), 4096);
    EXPECT_EQ(place_in_order("", "1MiB"), 1 << 20);
    EXPECT_EQ(place_in_order("", "0.5"), 0.5);
    EXPECT_EQ(place_in_order("", "4x4"), std::nullopt);
    EXPECT_EQ(place_in_order("NVSHMEM_QP_DEPTH", "0x100"), 256);
    EXPECT_EQ(place_in_order("NVSHMEM_IBGDA_NUM_RC_PER_PE", "0"), std::nullopt);
    EXPECT_EQ(place_in_order("NVSHMEM_BCAST_ALGO", "3"), std::nullopt);
    const auto first_of = [](const char* arguments) {
        return plan_of(arguments).space.factors[0].levels[0].number;
    };
    EXPECT_EQ(first_of("--env NVSHMEM_QP_DEPTH=256"), 1024);
    EXPECT_EQ(first_of("--env NVSHMEM_MAX_CTAS=4"), std::nullopt);
}

TEST(SpaceAsked, RefusesWhatCannotBeMeant) {
    for (const auto& [given, message] : Assignments{
             {"", "nothing to search"},
             {"--param N=1 -- app {N}", "nothing to search"},
             {"--param N=1,2 -- app '${N}'", "no {N} stands in the command"},
             {"--param N=1,2 --env N=3 -- app {N}", "both name N"},
             {"--param N=8..1 -- app {N}", "no range from small to large"},
             {"--param N=1..2000000000 -- app {N}", "more than 256 values"},
             {"--env NVSHMEM_QP_DEPHT=256", "did you mean NVSHMEM_QP_DEPTH?"},
             {"--env nvshmem_qp_depth=256", "did you mean NVSHMEM_QP_DEPTH?"},
             {"--env NVSHMEM_DISABLE_NVLS=on,off", "NVSHMEM_DISABLE_NVLS=off means on"},
             {"--env NVSHMEM_QP_DEPTH=4k", "is read as 4"},
             {"--env NVSHMEM_TMA_POLICY=on", "NVSHMEM takes it as DISABLE"},
             {"--env NVSHMEM_REMOTE_TRANSPORT=ibrc,ibgda", "NVSHMEM_IB_ENABLE_IBGDA"},
             {"--env NVSHMEM_BYPASS_FLUSH=0,1", "A wrong result could win"},
             {"--auto --keep QP_DEPHT", "did you mean NVSHMEM_QP_DEPTH?"},
             {"--auto --keep transprot", "did you mean transport?"},
             {"--env NVSHMEM_QP_DEPTH=256 --keep qp_depth", "searches what --keep holds"},
         }) {
        const std::string& arguments = given;
        EXPECT_THAT([&] { plan_of(arguments); }, ThrowsMessage<UserError>(HasSubstr(message)))
            << arguments;
    }
}

TEST(SpaceAsked, ReportsWhatWouldSpoilTheSearch) {
    for (const auto& [arguments, ids] : Assignments{
             {"--env N=1,2 -- env N=3 app", "command-sets-variable"},
             {"--env N=1,2 -- mpirun -np 2 -x N=3 app", "command-sets-variable"},
             {"--env N=1,2 -- sh -c 'N=3 app'", "command-sets-variable"},
             {"--env N=1,2 -- sh -c 'mpirun -np 2 -x N=$N app'", ""},
             {"--env N=1,2 -- app N=3", ""},
             {"--env N=1,2 -- app {SIZE}", "placeholder-unfilled"},
             {"--env N=1,2 -- awk '{print}'", ""},
             {"--env NVSHMEM_TMA_POLICY=ENABLE --nvshmem-version 3.6.5", "setting-not-in-release"},
             {"--env NVSHMEM_TMA_POLICY=ENABLE --nvshmem-version 3.7.0", ""},
             {"--env NVSHMEM_ZEBRA_STRIPES=1", "setting-unknown"},
             {"--env NVSHMEM_BARRIER_DISSEM_KVAL=1,4", "setting-value-invalid"},
             {"--env NVSHMEM_IB_SL=1", "site-setting"},
             {"--env NVSHMEM_IBGDA_NUM_RC_PER_PE=4", "setting-cannot-act"},
             {"--env NVSHMEM_IBGDA_NUM_RC_PER_PE=4 -- env NVSHMEM_IB_ENABLE_IBGDA=1 app", ""},
             {"--env NVSHMEM_IBGDA_NUM_RC_PER_PE=4 --app deepep",
              "nothing-to-search deepep-overwrites"},
             {"--env N=1,2 --require ibgda", "no-allowed-transport"},
             {"--env NVSHMEM_IB_ENABLE_IBGDA=1 --require ibgda", "baseline-ruled-out"},
         })
        EXPECT_EQ(finding_ids_of(plan_of(arguments)), ids) << arguments;
}

TEST(SpaceAsked, KnowsWhichSettingsDependOnWhich) {
    const auto planned = plan_of(
        "--env NVSHMEM_IBGDA_RC_MAP_BY=sm --env NVSHMEM_IBGDA_NUM_RC_PER_PE=0,4 "
        "--env NVSHMEM_IBGDA_NUM_REQUESTS_IN_BATCH=512 --env NVSHMEM_QP_DEPTH=256 "
        "--env NVSHMEM_IB_ENABLE_IBGDA=1 --env NVSHMEM_GPUNETIO_ENABLE_GDAKI=1 "
        "--env NVSHMEM_REMOTE_TRANSPORT=gpunetio,ucx --avoid ucx");
    for (const auto& [choices, can] : std::vector<std::pair<std::string, bool>>{
             {"IBGDA_NUM_RC_PER_PE=4", false},
             {"IB_ENABLE_IBGDA=1 IBGDA_NUM_RC_PER_PE=4 IBGDA_RC_MAP_BY=sm", true},
             {"IB_ENABLE_IBGDA=1 IBGDA_NUM_RC_PER_PE=0 IBGDA_RC_MAP_BY=sm", false},
             {"IB_ENABLE_IBGDA=1 IBGDA_NUM_REQUESTS_IN_BATCH=512", true},
             {"IB_ENABLE_IBGDA=1 IBGDA_NUM_REQUESTS_IN_BATCH=512 QP_DEPTH=256", false},
             {"GPUNETIO_ENABLE_GDAKI=1", false},
             {"GPUNETIO_ENABLE_GDAKI=1 REMOTE_TRANSPORT=gpunetio", true},
             {"GPUNETIO_ENABLE_GDAKI=1 REMOTE_TRANSPORT=gpunetio IB_ENABLE_IBGDA=1", false},
             {"REMOTE_TRANSPORT=ucx", false},
             {"REMOTE_TRANSPORT=ucx IB_ENABLE_IBGDA=1", false},
         })
        EXPECT_EQ(can_launch(planned, choices), can) << choices;
}

TEST(SpaceAsked, AConfigFileThatWouldWinWithholds) {
    const TempFolder home;
    const std::string file = home.write(".nvshmem.conf", "# mine\r\n NVSHMEM_QP_DEPTH = 512\r\n");
    const Variables environment{{"HOME", home.path()}};
    const auto planned = plan_of("--env NVSHMEM_QP_DEPTH=256", environment);
    ASSERT_EQ(finding_ids_of(planned), "config-file-wins");
    EXPECT_TRUE(planned.is_withheld());
    EXPECT_EQ(planned.findings[0].evidence[0]->place(), file + ":2");

    EXPECT_TRUE(plan_of("--env NVSHMEM_QP_DEPTH=256 -- env NVSHMEM_CONF_FILE=" + file + " app")
                    .is_withheld());
    EXPECT_TRUE(
        plan_of("--env NVSHMEM_QP_DEPTH=256 --env NVSHMEM_CONF_FILE=" + file).is_withheld());
    EXPECT_FALSE(
        plan_of("--env NVSHMEM_QP_DEPTH=256 --nvshmem-version 3.5.19", environment).is_withheld());
    EXPECT_FALSE(plan_of("--env NVSHMEM_MAX_CTAS=4", environment).is_withheld());
}

TEST(SpaceAsked, ReadsTheScriptThatTheCommandNames) {
    const TempFolder folder;
    for (const auto& [name, text, ids] : std::vector<std::array<std::string, 3>>{
             {"a.sh", "export NVSHMEM_QP_DEPTH=512\n", "program-sets-variable"},
             {"b.sh", "export NVSHMEM_QP_DEPTH=${NVSHMEM_QP_DEPTH:-512}\n", ""},
             {"c.py", "os.environ['NVSHMEM_QP_DEPTH'] = str(n)\n", "program-sets-variable"},
             {"d.py", "os.environ.setdefault('NVSHMEM_QP_DEPTH', '512')\n", ""},
         }) {
        const auto planned =
            plan_of("--env NVSHMEM_QP_DEPTH=1024 -- run " + folder.write(name, text));
        EXPECT_EQ(finding_ids_of(planned), ids) << text;
        EXPECT_EQ(levels_of(planned, "QP_DEPTH"), "unset 1024") << "its default is its own";
    }
}

TEST(SpaceAsked, TakesTheJobsSizeFromTheLauncherOnlyWhereItIsPlain) {
    const Variables allocation{{"SLURM_JOB_ID", "1"}, {"SLURM_JOB_NUM_NODES", "4"}};
    for (const auto& [command, environment, facts] :
         std::vector<std::tuple<std::string, Variables, std::string>>{
             {"mpirun -np 4 app -n 100", {}, "4 PEs on 1 node"},
             {"mpirun -np 4 app", allocation, "4 PEs"},
             {"mpirun -np 4 --hostfile h app", {}, "4 PEs"},
             {"mpirun -H a:8,b:8 -N 8 app", {}, "16 PEs on 2 nodes"},
             {"srun -N2 --ntasks-per-node=8 app", {}, "16 PEs on 2 nodes"},
             {"srun -n 32 app", allocation, "32 PEs on 4 nodes"},
             {"torchrun --nproc-per-node 8 train.py", {}, "8 PEs on 1 node"},
             {"srun torchrun --nnodes=2 --nproc_per_node=8 train.py", {}, "16 PEs on 2 nodes"},
             {"sh -c 'mpirun -n 2 app | tail'", {}, "2 PEs on 1 node"},
             {"app -n 4", {}, ""},
         })
        EXPECT_EQ(join(plan_of("--env N=1 -- " + command, environment).facts, ""), facts)
            << command;
}

}  // namespace
}  // namespace shmemtune::test
