#include "advice/space/fallback.h"
#include "advice/space/planning.h"
#include "support/file_tree.h"

namespace shmemtune::test {
namespace {

using tune::RouteTaken;

std::string captured_log(const std::string& name) {
    return FileTree().read(SOURCE_DIR "/tests/doctor/logs/" + name + ".log").value();
}

tune::PlannedSpace routes_to_try(const Variables& environment = {}) {
    return plan_of(
        "--env NVSHMEM_REMOTE_TRANSPORT=ibdevx,none --env NVSHMEM_IB_ENABLE_IBGDA=1 "
        "--env NVSHMEM_IBGDA_NIC_HANDLER=gpu,cpu --env NVSHMEM_TMA_POLICY=ENABLE --env N=1",
        environment);
}

TEST(SpaceRoute, TellsAFallbackFromALogThatOnlyDoesNotSay) {
    const std::string info = "n:1:1 [0] NVSHMEM INFO ";
    const std::string host = info + "Selected remote transport: ibrc\n" + info +
                             "Successfully initialized the transport: ibrc\n";
    const std::string ibgda = host + info +
                              "Successfully initialized the transport: IBGDA. It will be used for "
                              "device-side APIs over IB.\n";
    const std::string lost =
        "src/host/transport/transport.cpp:nvshmemi_transport_init:287: init "
        "failed for transport: IBGDA\n";
    const std::string plugin = "./src/modules/transport/ibgda/ibgda.cpp:4000: ";
    const std::string on_gpu = ibgda + plugin + "NIC handler will be GPU.\n";
    const std::string on_cpu =
        ibgda + plugin + "NIC handler will be CPU with host memory backend.\n";
    const std::string on = "IB_ENABLE_IBGDA=1 ";
    const auto planned = routes_to_try();
    using enum RouteTaken;
    for (const auto& [choices, output, route] :
         std::vector<std::tuple<std::string, std::string, RouteTaken>>{
             {"N=1", captured_log("healthy.quiet.3.9.1"), as_intended},
             {"TMA_POLICY=ENABLE", "time: 3 us\n", not_shown},
             {"TMA_POLICY=ENABLE", info + "NVSHMEM TMA policy = 1\n", as_intended},
             {"TMA_POLICY=ENABLE",
              info + "NVSHMEM TMA policy = 1\n" + info + "NVSHMEM TMA policy = 0\n", fell_back},
             {"TMA_POLICY=ENABLE", captured_log("healthy.all.3.4.5"), fell_back},
             {"TMA_POLICY=ENABLE",
              "NVSHMEM_TMA_POLICY=ENABLE requires sm_90 or newer. Found sm_80; disabling TMA.",
              fell_back},
             {on, "time: 3 us\n", not_shown},
             {on, captured_log("healthy.quiet.3.9.1"), not_shown},
             {on, plugin + "non-zero status: 1 something new\n", not_shown},
             {on, captured_log("healthy.all.3.4.5"), fell_back},
             {on, lost, fell_back},
             {on, "[1,3]<stderr>:\033[31m" + lost, fell_back},
             {on, ibgda + lost, fell_back},
             {on, ibgda, as_intended},
             {on + "IBGDA_NIC_HANDLER=gpu", ibgda, not_shown},
             {on + "IBGDA_NIC_HANDLER=gpu", on_gpu, as_intended},
             {on + "IBGDA_NIC_HANDLER=gpu", on_cpu, fell_back},
             {on + "IBGDA_NIC_HANDLER=gpu",
              "WARN: cudaHostRegister with IoMemory failed with error=800.", fell_back},
             {on + "IBGDA_NIC_HANDLER=cpu", on_cpu, as_intended},
             {on + "IBGDA_NIC_HANDLER=cpu", on_gpu, fell_back},
             {"REMOTE_TRANSPORT=ibdevx", host, fell_back},
             {"REMOTE_TRANSPORT=ibdevx", info + "Successfully initialized the transport: ibdevx",
              as_intended},
             {"REMOTE_TRANSPORT=none", "", as_intended},
         }) {
        const auto check =
            tune::check_route(planned, candidate_of(planned, choices), output, "log");
        EXPECT_EQ(name_of(check.route), name_of(route)) << choices << '\n' << output.substr(0, 500);
        EXPECT_EQ(check.why.empty(), route == as_intended) << choices;
        EXPECT_TRUE(route != fell_back || !check.evidence.empty()) << choices;
    }
}

TEST(SpaceRoute, ExcusesWhatTheBaselineSuffersToo) {
    const auto planned = routes_to_try({{"NVSHMEM_REMOTE_TRANSPORT", "ibrc"}});
    const auto check = [&](const char* choices) {
        return tune::check_route(planned, candidate_of(planned, choices),
                                 captured_log("healthy.all.3.9.1"), "log");
    };
    EXPECT_EQ(check("").why, "ibrc did not start");
    EXPECT_FALSE(tune::falls_short(check("N=1"), check("")));
    EXPECT_TRUE(tune::falls_short(check("IB_ENABLE_IBGDA=1"), check("")));
}

TEST(SpaceRoute, LeavesTheBaselinesOwnTmaToTheBaseline) {
    const auto planned = routes_to_try({{"NVSHMEM_TMA_POLICY", "ENABLE"}});
    const auto route = [&](const char* choices) {
        return tune::check_route(planned, candidate_of(planned, choices), "NVSHMEM TMA policy = 0",
                                 "log")
            .route;
    };
    EXPECT_EQ(route(""), RouteTaken::fell_back);
    EXPECT_EQ(route("N=1"), RouteTaken::as_intended);
    EXPECT_FALSE(tune::needs_proof(planned, candidate_of(planned, "N=1")));
}

TEST(SpaceRoute, OneProofCoversEachRoute) {
    const auto planned = routes_to_try();
    for (const auto& [choices, key] : Assignments{
             {"N=1", ""},
             {"N=1 TMA_POLICY=ENABLE", "TMA"},
             {"IB_ENABLE_IBGDA=1 TMA_POLICY=ENABLE", "ibgda, with TMA"},
             {"REMOTE_TRANSPORT=none", ""},
             {"REMOTE_TRANSPORT=ibdevx", "ibdevx"},
             {"IB_ENABLE_IBGDA=1", "ibgda"},
             {"IB_ENABLE_IBGDA=1 N=1", "ibgda"},
             {"IB_ENABLE_IBGDA=1 REMOTE_TRANSPORT=ibdevx IBGDA_NIC_HANDLER=cpu",
              "ibgda beside ibdevx, NIC handler cpu"},
         }) {
        const tune::Candidate candidate = candidate_of(planned, choices);
        EXPECT_EQ(tune::needs_proof(planned, candidate) ? tune::proof_key(planned, candidate) : "",
                  key);
    }
    const Variables proving = tune::proving_environment({{"NVSHMEM_DEBUG_FILE", "f"}});
    EXPECT_EQ(value_of(proving, "NVSHMEM_DEBUG"), "INFO");
    EXPECT_FALSE(proving.contains("NVSHMEM_DEBUG_FILE"));
}

TEST(SpaceExports, AConfigFileHoldsOnlyWhatItsFormatCan) {
    const auto config_for = [](const std::string& release) {
        const auto planned = plan_of(
            "--env NVSHMEM_QP_DEPTH=256 --env NVSHMEM_MAX_CTAS=unset --env UCX_TLS=rc "
            "--param N=1,2 --nvshmem-version " +
                release + " -- app {N}",
            {{"NVSHMEM_MAX_CTAS", "4"}});
        return tune::config_text(
            planned, candidate_of(planned, "QP_DEPTH=256 MAX_CTAS=unset UCX_TLS=rc N=2"));
    };
    const auto config = config_for("3.6.5");
    auto lines = words(config.text, "\n");
    std::erase_if(lines, [](std::string_view line) { return line.starts_with('#'); });
    EXPECT_THAT(lines, testing::ElementsAre("NVSHMEM_QP_DEPTH=256"));
    EXPECT_THAT(config.omissions, testing::ElementsAre(testing::EndsWith("UCX_TLS."),
                                                       testing::EndsWith("NVSHMEM_MAX_CTAS."),
                                                       testing::EndsWith(" N.")));
    EXPECT_EQ(config_for("3.5.19").text, "");
    EXPECT_THAT(config_for("3.5.19").omissions,
                testing::ElementsAre(testing::HasSubstr("came with 3.6")));
}

TEST(SpaceExports, AStoredSpaceOpensWholeOrNotAtAll) {
    const std::string text =
        tune::stored_text(plan_of("--auto --env NVSHMEM_IB_SL=1" + two_full_nodes));
    EXPECT_EQ(tune::stored_text(tune::read_planned_space(text, "run")), text);
    const auto with = [&](const std::string& old, const std::string& now) {
        return std::string(text).replace(text.find(old), old.size(), now);
    };
    for (const auto& [given, message] : Assignments{
             {text.substr(0, 100), "damaged"},
             {with("\"factor\":", "\"factor\":9"), "damaged"},
             {with("space/1", "space/2"), "a later shmemtune"},
         }) {
        const std::string& stored = given;
        EXPECT_THAT([&] { tune::read_planned_space(stored, "run"); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
    }
}

}  // namespace
}  // namespace shmemtune::test
