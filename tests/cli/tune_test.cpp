#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/tune_budget.h"
#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class TuneCommand : public testing::Test {
protected:
    TuneCommand() {
        cli.environment = {{"PATH", folder.path() + ":/usr/bin:/bin"}, {"HERE", folder.path()}};
        std::filesystem::current_path(folder.path());
    }
    ~TuneCommand() override { std::filesystem::current_path(before); }

    Reply tune(const std::string& arguments) {
        return cli.run("tune --metric 'time (.*)' --seed 1 --out run --format json " + arguments);
    }

    [[nodiscard]] std::size_t lines_in(const std::string& name) const {
        return std::ranges::count(folder.read(name), '\n');
    }

    std::filesystem::path before = std::filesystem::current_path();
    TempFolder folder;
    Cli cli;
};

TEST_F(TuneCommand, ConfirmsAGainAndWritesItAsExportsAndAConfigFile) {
    folder.write_script("app", R"(echo >>launches
[ "$MODE" = "a b" ] && bonus=1
echo time $((20 - $1 - ${NVSHMEM_BARRIER_DISSEM_KVAL:-2} - ${bonus:-0})))");
    const Reply reply = tune(
        "--param N=1,5 --env NVSHMEM_BARRIER_DISSEM_KVAL=4 --env 'MODE=a b' --env IDLE=1 "
        "--nvshmem-version 3.9.1 -- ./app {N}");
    const auto json = reply.json();
    EXPECT_EQ(reply.status, 0);
    EXPECT_EQ(json["best"]["N"], "5");
    EXPECT_EQ(json["launches"], lines_in("launches"));
    EXPECT_NEAR(json["speedup"]["estimate"].get<double>(), 1.7, 1e-6);
    EXPECT_EQ(folder.read("run/exports.sh"),
              "export NVSHMEM_BARRIER_DISSEM_KVAL=4\nexport MODE='a b'\n# ./app 5\n");
    EXPECT_THAT(folder.read("run/nvshmem.conf"), HasSubstr("NVSHMEM_BARRIER_DISSEM_KVAL=4\n"));
    EXPECT_THAT(reply.err, HasSubstr("best so far 1.70x, unconfirmed"));
    EXPECT_THAT(cli.run("report run").prose(), HasSubstr("With 3 changes, the program is 1.700"));
}

TEST_F(TuneCommand, WritesNoSettingsWithoutAConfirmedGain) {
    const Reply reply = tune("--param N=1,2,3 -- echo time {N}");
    EXPECT_EQ(reply.status, 0);
    EXPECT_EQ(reply.json()["outcome"], "nothing-better");
    EXPECT_EQ(reply.json()["speedup"], nullptr);
    EXPECT_FALSE(std::filesystem::exists("run/exports.sh"));
}

TEST_F(TuneCommand, AFailedCheckOrBuildCannotWin) {
    const auto json = tune(
                          "--param N=4,3,2,1 --check '! grep -q 2' --build 'test {N} != 1' "
                          "--budget 20 -- echo time {N}")
                          .json();
    EXPECT_EQ(json["best"]["N"], "3");
    std::map<std::string, std::string> causes;
    for (const auto& failure : json["failures"]) causes[failure["values"]["N"]] = failure["cause"];
    EXPECT_THAT(causes, testing::ElementsAre(std::pair("1", "build"), std::pair("2", "check")));
}

TEST_F(TuneCommand, BuildsEachVariantOnceUnlessAnotherOverwritesIt) {
    folder.write_script("build", "echo $1 >>builds; echo time $1 >$2");
    const auto own =
        tune("--param N=3,2,1 --env IDLE=1 --build './build {N} app-{N}' -- cat app-{N}");
    EXPECT_EQ(own.json()["best"]["N"], "1");
    EXPECT_EQ(lines_in("builds"), 3);

    // The launch names the variant here too, but what it reads is shared.
    folder.write_script("start", "cat app");
    std::filesystem::remove_all("run");
    const auto shared = tune("--param N=3,2,1 --build './build {N} app' -- ./start {N}");
    EXPECT_NEAR(shared.json()["speedup"]["estimate"].get<double>(), 3, 1e-6);
    EXPECT_THAT(shared.finding_ids(), Contains("tune-builds-overwrite"));
}

TEST_F(TuneCommand, WarnsOfABuildThatDoesNothingForOtherValues) {
    const auto warns = [&](const std::string& build) {
        std::filesystem::remove_all("run");
        const Reply reply = tune(formatted("--param N=1,2 --build '{}' -- cat app", build));
        return includes(reply.finding_ids(), "tune-build-wrote-nothing");
    };
    EXPECT_TRUE(warns("test -e app || echo time {N} >app"));
    EXPECT_FALSE(warns("echo time {N}{N} >app"));
}

TEST_F(TuneCommand, ABuildDependsOnTheVariablesThatItsScriptReads) {
    folder.write_script("build", "echo time ${TILE:-3} >app");
    const auto json =
        tune("--env TILE=1,2 --env TIL=1 --build ./build --dry-run -- cat app").json();
    EXPECT_EQ(json["build_variants"], 3);
    EXPECT_FALSE(std::filesystem::exists("run") || std::filesystem::exists("app"));
    EXPECT_EQ(tune("--env TILE=1,2 --build ./build -- cat app").json()["best"]["TILE"], "1");
}

TEST_F(TuneCommand, VariablesPassALauncherThatDropsThem) {
    folder.write_script("mpirun", R"(shift 2; exec env -i "$@")");
    folder.write_script("app", "echo time ${DEPTH:-9}");
    const Reply reply = tune("--env DEPTH=3 -- mpirun -n 1 ./app");
    EXPECT_EQ(reply.json()["command"], "mpirun -n 1 /usr/bin/env DEPTH=3 ./app");
    EXPECT_EQ(reply.json()["confirmed"], true);

    const auto warns = [&](const std::string& script) {
        folder.write_script("job", script);
        return includes(tune("--env DEPTH=3 --dry-run -- ./job").finding_ids(),
                        "tune-variables-may-not-arrive");
    };
    EXPECT_TRUE(warns("mpirun -n 2 ./app"));
    EXPECT_FALSE(warns("mpirun -n 2 -x DEPTH ./app"));
}

TEST_F(TuneCommand, ACandidateThatSilentlyFallsBackCannotWin) {
    folder.write_script("app", R"(at='n0:7:7 [0] NVSHMEM INFO'
[ -n "$NVSHMEM_DEBUG" ] && echo "$at Selected remote transport: ibrc"
[ -n "$NVSHMEM_DEBUG" ] && echo "$at Successfully initialized the transport: ibrc"
echo time $((2 - ${NVSHMEM_IB_ENABLE_IBGDA:-0})))");
    const auto json =
        tune("--env NVSHMEM_IB_ENABLE_IBGDA=1 --nvshmem-version 3.9.1 -- ./app").json();
    EXPECT_EQ(json["confirmed"], false);
    EXPECT_EQ(json["failures"][0]["cause"], "fallback");
}

TEST_F(TuneCommand, NoRouteIsConfirmedWithoutItsOwnProof) {
    // Without the flag A, IBGDA does not start. Nor does TMA ever.
    folder.write_script("app", R"(at='n0:7:7 [0] NVSHMEM INFO'
if [ -n "$NVSHMEM_DEBUG" ]; then
    echo "$at Selected remote transport: ibrc"
    echo "$at Successfully initialized the transport: ibrc"
    [ -n "$A" ] && echo "$at Successfully initialized the transport: IBGDA. It will be used for device-side APIs over IB."
    [ -n "$NVSHMEM_TMA_POLICY" ] &&
        echo "$at NVSHMEM_TMA_POLICY=ENABLE requires sm_90 or newer. Device 0 is sm_80; disabling TMA."
fi
[ -n "$NVSHMEM_TMA_POLICY$NVSHMEM_IB_ENABLE_IBGDA" ] && bonus=100
echo time $((300 - ${bonus:-0} - ${A:-0} - ${N:-0})))");
    const auto run = [&](const std::string& flags) {
        std::filesystem::remove_all("run");
        return tune(flags + " --nvshmem-version 3.9.1 -- ./app");
    };
    for (const char* flags :
         {"--env NVSHMEM_TMA_POLICY=ENABLE", "--env NVSHMEM_IB_ENABLE_IBGDA=1 --budget 14"}) {
        const auto json = run(flags).json();
        EXPECT_EQ(json["confirmed"], false) << flags;
        EXPECT_EQ(json["failures"][0]["cause"], "fallback") << flags;
    }
    EXPECT_EQ(run("--env NVSHMEM_IB_ENABLE_IBGDA=1 --env A=1").json()["best"]["A"], "1");

    cli.environment["NVSHMEM_IB_ENABLE_IBGDA"] = "1";
    const Reply shared = run("--env N=50");
    EXPECT_EQ(shared.json()["confirmed"], true);
    EXPECT_THAT(shared.finding_ids(), Contains("tune-baseline-fell-back"));
}

TEST_F(TuneCommand, ExportedSettingsPassTheLauncherForEveryCandidate) {
    folder.write_script("mpirun", R"(shift 2; exec env -i "$@")");
    folder.write_script("app", "echo $NVSHMEM_QP_DEPTH >>depths; echo time ${DEPTH:-9}");
    cli.environment["NVSHMEM_QP_DEPTH"] = "512";
    const auto json = tune("--env DEPTH=3 --budget 14 -- mpirun -n 1 ./app").json();
    EXPECT_EQ(json["command"], "mpirun -n 1 /usr/bin/env DEPTH=3 NVSHMEM_QP_DEPTH=512 ./app");
    EXPECT_EQ(words(folder.read("depths"), "\n").size(), 14);
}

TEST_F(TuneCommand, TellsWhatTheOutputShowsAndWritesNoEmptyFile) {
    folder.write_script("app", R"([ $1 = 1 ] && echo 'CUDA error: illegal address; loss=-nan'
echo 'n0:7:7 [0] NVSHMEM INFO Multiple PEs per GPU (MPG) detected but MPS is not running. Hence limited MPG support is available'
echo 12 nanoseconds; echo time $1)");
    const Reply reply = tune("--param N=2,1 --budget 14 -- ./app {N}");
    EXPECT_THAT(reply.finding_ids(), Contains("tune-winner-prints-error").Times(2));
    EXPECT_THAT(reply.finding_ids(), Contains("tune-shared-gpu"));
    EXPECT_TRUE(reply.json()["files"].empty());
    EXPECT_THAT(cli.run("report run").prose(), HasSubstr("There is no `nvshmem.conf`, since"));
}

TEST_F(TuneCommand, ALaunchThatOutlastsTheTimeIsStoppedAndNotBlamed) {
    const Reply reply = tune("--param N=30,1 --time 1s -- sleep {N}");
    EXPECT_EQ(reply.status, 3);
    EXPECT_TRUE(reply.json()["failures"].empty());
    EXPECT_EQ(cli.run("report run --format json").out, reply.out);
}

TEST_F(TuneCommand, AKilledRunGoesOnWithoutRepeatingALaunchOrABuild) {
    folder.write_script("app", R"sh(echo >>launches
case $(wc -l <launches) in 5|17) kill -9 $(cat pid); sleep 5;; esac
cat $1)sh");
    const auto until_killed = [&](const std::string& arguments) {
        run_shell(formatted("echo $$ >pid; exec {} tune {}", SHMEMTUNE_PATH, arguments));
    };
    until_killed(
        "--param N=3,2,1 --metric 'time (.*)' --out run --budget 40 "
        "--build 'echo >>builds; echo time {N} >app-{N}' -- ./app app-{N}");
    const Reply partial = cli.run("report run");
    EXPECT_EQ(partial.status, 3);
    EXPECT_THAT(partial.out, HasSubstr("shmemtune tune --resume"));
    until_killed("--resume run");

    const Reply resumed = cli.run("tune --resume run --format json");
    EXPECT_EQ(resumed.json()["best"]["N"], "1");
    EXPECT_EQ(cli.run("report run --format json").out, resumed.out);
    EXPECT_THAT(cli.run("tune --resume run --format json").finding_ids(),
                Contains("tune-not-run-again"));
    EXPECT_EQ(resumed.json()["launches"], lines_in("launches"));
    EXPECT_EQ(resumed.json()["interrupted"], 2);
    EXPECT_EQ(lines_in("builds"), 3);
}

TEST_F(TuneCommand, OpensTheFirstFormatOfTheStore) {
    const Reply reply = cli.run("report --format json " SOURCE_DIR "/tests/fixtures/tune-1");
    const auto json = reply.json();
    EXPECT_EQ(json["confirmed"], true);
    EXPECT_EQ(json["best"], (nlohmann::json{{"N", "2"}, {"MODE", "fast"}, {"IDLE", "unset"}}));
    EXPECT_EQ(json["changes"].size(), 2);
    EXPECT_EQ(json["failures"][0]["cause"], "crash");
    EXPECT_THAT(reply.finding_ids(), Not(Contains("tune-decided-otherwise")));
}

TEST_F(TuneCommand, RefusesWrongUsage) {
    for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
             {"--env A=1", "needs a program after --"},
             {"--env A=1 --size 1M -- true", "--size needs --workload"},
             {"--workload put --guard 'x (.*)'", "--guard is for `tune -- PROGRAM`"},
             {"--env A=1 --budget 0 -- true", "--budget takes from 1 to"},
             {"--env A=1 --time 10 -- true", "written as 90s, 10m"},
             {"--env A=1 --time 10:00 -- true", "written as 90s, 10m"},
             {"--env A=1 --time 1m --budget 2m -- true", "keep one"},
             {"--resume nowhere", "holds no stored run"}}) {
        const Reply reply = cli.run("tune " + arguments);
        EXPECT_EQ(reply.status, 2) << arguments;
        EXPECT_THAT(reply.err, HasSubstr(message));
    }
}

TEST(TuneBudget, ReadsTimesAsPeopleWriteThem) {
    for (const char* text : {"90m", "1.5 h", "1h30m", "01:30:00", "5400S", "90 min"})
        EXPECT_EQ(tune::read_budget({.values = {{"--budget", {text}}}}).seconds, 5400) << text;
}

}  // namespace
}  // namespace shmemtune::test
