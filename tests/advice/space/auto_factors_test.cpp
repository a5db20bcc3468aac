#include "advice/space/asked_route.h"
#include "advice/space/planning.h"
#include "helpers/property.h"
#include "nvshmem/release.h"
#include "nvshmem/settings/rules.h"
#include "nvshmem/settings/tuning.h"
#include "report/printers.h"
#include "views/tune_space_view.h"

namespace shmemtune::test {
namespace {

const std::string auto_on_two_nodes = "--auto" + two_full_nodes;

std::string gpus_of_capability(const char* capability) {
    return std::string("index, compute_cap\n0, ") + capability + "\n";
}

TEST(SpaceAuto, EveryValueOfTheTableIsOneThatNvshmemTakes) {
    for (const TuningSpec& tuning : tuning_specs()) {
        const std::string name = std::string(setting_prefix).append(tuning.name);
        const SettingSpec* spec = find_setting(name);
        ASSERT_NE(spec, nullptr) << name;
        EXPECT_EQ(tuning.tune_class == TuneClass::first, words(tuning.values).size() > 1) << name;
        for (const SettingDependency& dependency : dependencies_of(name))
            EXPECT_NE(find_setting(dependency.on), nullptr) << name;
        for (const std::string_view value : words(tuning.values)) {
            for (const ValueRule* rule : rules_for(*spec))
                EXPECT_TRUE(rule->allows(std::string(value), newest_modelled)) << name << value;
        }
    }
    for (const SettingSpec& spec : setting_catalogue()) {
        if (danger_of(spec).empty()) continue;
        EXPECT_EQ(find_tuning(spec.full_name())->tune_class, TuneClass::unsafe) << spec.name;
    }
}

TEST(SpaceAuto, SearchesEachTransportWithItsOwnSettings) {
    const auto planned = plan_of(auto_on_two_nodes);
    EXPECT_EQ(finding_ids_of(planned), "calls-unknown");
    EXPECT_EQ(levels_of(planned, "transport"), "ibrc ibdevx ibgda gpunetio gpunetio-gdaki");
    EXPECT_TRUE(can_launch(planned, "transport=ibgda IBGDA_NUM_RC_PER_PE=8 IBGDA_RC_MAP_BY=warp"));
    EXPECT_TRUE(can_launch(planned, "transport=ibgda IBGDA_NUM_RC_PER_PE=0 IBGDA_NUM_DCI=8"));
    EXPECT_FALSE(can_launch(planned, "transport=ibgda IBGDA_NUM_DCI=8"));
    EXPECT_FALSE(can_launch(planned, "transport=ibgda PROXY_REQUEST_BATCH_MAX=8"));
    EXPECT_FALSE(can_launch(planned, "transport=gpunetio GPUNETIO_NIC_HANDLER=cpu"));
    EXPECT_FALSE(can_launch(planned, "DISABLE_NVLS=1 REDUCE_ALGO=3"));
    EXPECT_EQ(tune::changes_of(planned.space, candidate_of(planned, "transport=ibgda")).set,
              (Assignments{{"NVSHMEM_IB_ENABLE_IBGDA", "1"}}));
}

TEST(SpaceAuto, LeavesOutWhatCannotMatterAndSaysWhy) {
    const TempFolder folder;
    const std::string puts = folder.write(
        "puts.cu", "nvshmem_putmem(a, b, 8, 1);\nsetenv(\"NVSHMEM_QP_DEPTH\", \"256\", 1);\n");
    folder.write("more.cuh",
                 "nvshmemx_give_smem(s, n);\nnvshmem_int_broadcast(t, a, b, 1, "
                 "0);\nsetenv(\"NVSHMEM_QP_DEPTH\", \"256\", 0);\n");
    const std::string more = folder.write("more.cu", "#include \"more.cuh\"\n");
    const std::string old = "--auto --plugins ibrc,ibgda --pes 16 --local-pes 8 --nvshmem-version ";
    struct Case {
        std::string name;
        std::string why;
        std::string arguments;
        std::string near_miss;
    };
    const std::string& usual = auto_on_two_nodes;
    for (const auto& [name, why, arguments, near_miss] : std::vector<Case>{
             {"QP_DEPTH", "stays on one node", "--auto -- mpirun -np 8 app",
              "--auto -- mpirun -np 16 -H a,b app"},
             {"transport", "stays on one node", usual + "--pes 8", usual},
             {"TMA_POLICY", "3.6.5 does not have it", old + "3.6.5", old + "3.7.0"},
             {"TMA_POLICY", "--nvshmem-version", "--auto", usual},
             {"TMA_POLICY", "alone on its node", usual + "--local-pes 1", usual},
             {"TMA_POLICY", "gives TMA shared memory", usual + "--source " + puts,
              usual + "--source " + more},
             {"BCAST_ALGO", "no such collective", usual + "--source " + puts,
              usual + "--source " + more},
             {"QP_DEPTH", "puts.cu:2 overwrites it", usual + "--source " + puts,
              usual + "--source " + more},
             {"QP_DEPTH", "the command overwrites it", usual + "-- env NVSHMEM_QP_DEPTH=256 app",
              usual},
             {"QP_DEPTH", "--keep", usual + "--keep qp_depth", usual + "--keep nics"},
             {"BCAST_ALGO", "--keep", usual + "--keep collectives", usual},
             {"transport", "--keep", usual + "--keep transport", usual},
             {"IBGDA_NUM_RC_PER_PE", "no candidate uses ibgda", usual + "--keep IB_ENABLE_IBGDA",
              usual},
             {"IBGDA_NUM_RC_PER_PE", "no candidate uses ibgda", usual + "--avoid ibgda",
              usual + "--avoid ucx"},
             {"IBGDA_NUM_RC_PER_PE", "DeepEP overwrites it", usual + "--app deepep",
              usual + "--require ibgda"},
             {"PROXY_REQUEST_BATCH_MAX", "no candidate uses the CPU proxy",
              usual + "--require ibgda", usual},
             {"DISABLE_NVLS", "share a GPU", "--auto --pes 4 --gpus 0,0,1,1",
              "--auto --pes 4 --gpus 0-3"},
             {"DISABLE_NCCL", "share a GPU", "--auto --pes 4 --gpus 0,0,1,1",
              "--auto --pes 4 --gpus 0-3"},
             {"BARRIER_DISSEM_KVAL", "spans the job's 2 PEs", "--auto --pes 2", "--auto --pes 3"},
         }) {
        const auto planned = plan_of(arguments);
        EXPECT_EQ(levels_of(planned, name), "") << arguments;
        EXPECT_THAT(why_left_out(planned, name), testing::HasSubstr(why)) << arguments;
        EXPECT_NE(levels_of(plan_of(near_miss), name), "") << near_miss;
    }
}

TEST(SpaceAuto, LaunchesADefaultTwiceOnlyIfTheProgramMayReadTheVariable) {
    const TempFolder folder;
    const auto policies = [&](const std::string& name, const std::string& line) {
        const std::string source = folder.write(name, line + "\nnvshmemx_give_smem(s, n);\n");
        return levels_of(plan_of(auto_on_two_nodes + "--source " + source), "TMA_POLICY");
    };
    EXPECT_EQ(policies("a.cu", "  // It needs NVSHMEM_TMA_POLICY."), "DISABLE ENABLE");
    EXPECT_EQ(policies("a.py", "# It needs NVSHMEM_TMA_POLICY."), "DISABLE ENABLE");
    EXPECT_EQ(policies("a.cu", "#define KEY \"NVSHMEM_TMA_POLICY\""), "unset DISABLE ENABLE");
}

TEST(SpaceAuto, FollowsTheHardware) {
    const auto has = [](const std::string& evidence, const char* name) {
        return !levels_of(plan_of(auto_on_two_nodes, {}, evidence), name).empty();
    };
    EXPECT_FALSE(has(eight_rails + gpus_of_capability("8.0"), "TMA_POLICY"));
    EXPECT_FALSE(has(eight_rails + gpus_of_capability("8.0"), "REDUCE_ALGO"));
    EXPECT_TRUE(has(eight_rails + gpus_of_capability("9.0"), "TMA_POLICY"));
    EXPECT_FALSE(has(matrix({"04", "40"}, "SYS") + devinfo("ii"), "DISABLE_NVLS"));
    EXPECT_FALSE(has(matrix({"04", "40"}) + devinfo("dd"), "QP_DEPTH"));
    EXPECT_THAT(why_left_out(plan_of(auto_on_two_nodes), "BYPASS_FLUSH"),
                testing::HasSubstr("unsafe"));
    EXPECT_THAT(why_left_out(plan_of(auto_on_two_nodes), "IB_SL"),
                testing::HasSubstr("administrator"));
}

TEST(SpaceAuto, SaysWhichFactsItLacks) {
    const TempFolder folder;
    const std::string known = auto_on_two_nodes + "--keep collectives ";
    for (const auto& [arguments, ids] : Assignments{
             {known, ""},
             {"--auto --keep collectives", "transports-unproven version-unknown job-size-unknown"},
             {known + "--fabric efa", "stated-fabric-differs baseline-transport-unfit"},
             {known + "-- python " + folder.write("a.py", "import deep_ep\n"), "may-use-deepep"},
         })
        EXPECT_EQ(finding_ids_of(plan_of(arguments)), ids) << arguments;
    EXPECT_EQ(finding_ids_of(plan_of(known, {{"NVSHMEM_DEBUG", "INFO"}})), "debug-setting");
}

TEST(SpaceAuto, OffersTheNearestNicsToAJobThatHasFartherOnes) {
    const Variables one_nic{{"NVSHMEM_ENABLE_NIC_PE_MAPPING", "1"}, {"NVSHMEM_HCA_LIST", "mlx5_0"}};
    const auto planned = plan_of(auto_on_two_nodes, one_nic);
    ASSERT_EQ(levels_of(planned, "nics"), "current nearest");
    EXPECT_EQ(tune::environment_of(planned.space, planned.space.baseline(), {}), one_nic);
    EXPECT_EQ(tune::environment_of(planned.space, candidate_of(planned, "nics=nearest"), one_nic),
              Variables());
    EXPECT_EQ(levels_of(plan_of(auto_on_two_nodes), "nics"), "");
    EXPECT_EQ(levels_of(plan_of(auto_on_two_nodes + "--keep HCA_LIST", one_nic), "nics"), "");
}

TEST(SpaceAuto, LeavesASettingToTheConfigFileThatHoldsIt) {
    const TempFolder folder;
    const std::string file =
        folder.write("a.conf", "NVSHMEM_QP_DEPTH=512\nNVSHMEM_IB_ENABLE_IBGDA=1\n");
    const auto planned = plan_of(auto_on_two_nodes, {{"NVSHMEM_CONF_FILE", file}});
    EXPECT_THAT(why_left_out(planned, "QP_DEPTH"), testing::HasSubstr(file + ":1 sets it"));
    EXPECT_THAT(why_left_out(planned, "transport=ibrc"), testing::HasSubstr(file + ":2 sets it"));
    EXPECT_EQ(finding_ids_of(planned), "config-file-wins config-file-wins calls-unknown");
    EXPECT_FALSE(planned.is_withheld());
    EXPECT_TRUE(can_launch(planned, "IBGDA_NUM_RC_PER_PE=8"));
}

TEST(SpaceAuto, NoCandidateBreaksWhatTheUserAskedFor) {
    expect_property(15, [] {
        const std::array environments{
            Variables(),
            Variables{{"NVSHMEM_IB_ENABLE_IBGDA", "1"}, {"NVSHMEM_HCA_LIST", "mlx5_0"}},
            Variables{{"NVSHMEM_REMOTE_TRANSPORT", "gpunetio"},
                      {"NVSHMEM_GPUNETIO_ENABLE_GDAKI", "1"}}};
        const Variables& environment = environments[pick(0, 2)];
        const auto avoided = static_cast<Transport>(pick(0, 4));
        const auto planned =
            plan_of(auto_on_two_nodes + "--keep QP_DEPTH --avoid " + std::string(name_of(avoided)),
                    environment);
        const tune::SearchSpace& space = planned.space;
        RC_ASSERT(tune::environment_of(space, space.baseline(), environment) == environment);
        RC_ASSERT(tune::read_planned_space(tune::stored_text(planned), "run").space == space);
        tune::Candidate candidate;
        for (const tune::Factor& factor : space.factors)
            candidate.push_back(pick(0, static_cast<int>(factor.levels.size()) - 1));
        candidate = space.settled(candidate);
        const Variables launched = tune::environment_of(space, candidate, environment);
        const tune::AskedRoute route = tune::route_asked_by(launched);
        RC_ASSERT(!launched.contains("NVSHMEM_QP_DEPTH") && !route.is_fatal());
        RC_ASSERT(!space.allows(candidate) || route.transport() != avoided);
        RC_ASSERT(route.ibgda || !launched.contains("NVSHMEM_IBGDA_RC_MAP_BY"));
    });
}

TEST(SpaceAuto, ShowsTheSpaceWithinAPage) {
    const auto planned = plan_of(auto_on_two_nodes);
    Document document;
    tune::add_space(document, planned);
    const std::string text = print_text(document, false);
    for (const std::string_view line : split(text, '\n')) EXPECT_LE(line.size(), 100U) << line;
    EXPECT_THAT(text, testing::HasSubstr("transport ibgda: `NVSHMEM_IB_ENABLE_IBGDA=1`"));
    const Json json = tune::space_json(planned);
    EXPECT_EQ(json["factors"][0]["name"], "transport");
    EXPECT_EQ(json["candidates"].get<double>(), planned.space.size());
}

}  // namespace
}  // namespace shmemtune::test
