#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>
#include <set>

#include "helpers/sites.h"
#include "helpers/temp_folder.h"
#include "measure/launch/launcher.h"
#include "support/format.h"
#include "support/socket.h"
#include "support/supervisor.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

const std::string hostile = "a  b,c;'d' \"e\" $HOME `id` \\n * {pes}";

Site site_named(const std::string& name) {
    if (name == "srun") return slurm_site();
    if (name == "mpirun") return open_mpi_site();
    if (name == "hydra") return hydra_site();
    if (name != "custom") return {"", {{"PATH", value_of(process_environment(), "PATH")}}};
    Site site = hydra_site();
    site.launcher = "mpiexec.hydra -n {pes} -ppn {ppn} -hosts {hosts}";
    return site;
}

/// Each shmemtune is a process of its own, so that a test can signal it. A pair has two.
class Launching : public testing::TestWithParam<std::string> {
protected:
    using Action = std::function<LaunchResult(Launcher&)>;

    void SetUp() override {
        site = site_named(GetParam());
        if (!site.missing.empty()) GTEST_SKIP() << site.missing;
        site.environment.insert(
            {{"SHMEMTUNE_RANK", "9"}, {"LOCAL_RANK", "9"}, {"SHMEMTUNE_MASTER", "stale"}});
    }

    [[nodiscard]] static int nodes() { return GetParam() == "local" ? 1 : 2; }
    [[nodiscard]] static int ranks() { return 2 * nodes(); }
    [[nodiscard]] static int sides() { return GetParam() == "pair" ? 2 : 1; }

    [[nodiscard]] Launch launch_of(const std::string& script) const {
        const std::string program = folder.write_script(
            "odd name=1/rank", "#!/bin/sh\ncd \"$FOLDER\"; rank=" + rank_word + "\n" + script);
        return {{program, hostile, ""},
                ProgramKind::own_benchmark,
                {nodes(), 2},
                {{"FOLDER", folder.path()}, {"VALUE", hostile + "\nmore"}, {"EMPTY", ""}}};
    }

    /// Once every rank runs, the last one does this. The others hang.
    [[nodiscard]] Launch hanging(const std::string& last = "") const {
        return launch_of(formatted(R"(echo $$ >pid$rank
            if [ $rank = {0} ]; then
                for one in $(seq 0 {0}); do until [ -s pid$one ]; do sleep 0.02; done; done
                {1}
            fi
            exec sleep 600)",
                                   ranks() - 1, last));
    }

    static Action running(const Launch& launch, std::chrono::seconds limit = 60s) {
        return [=](Launcher& launcher) { return launcher.run(launch, limit, {}); };
    }

    [[nodiscard]] Action scripted(const Launch& launch) const {
        return [=, this](Launcher& launcher) {
            const std::string script = "( " + launcher.script(launch) + " )";
            const Supervised done = supervise({{{"sh", "-c", script}, site.environment}}, 60s);
            return LaunchResult{done.status, done.out, done.err};
        };
    }

    [[noreturn]] void be_side(int side, const std::string& master, const Action& action) const {
        std::signal(SIGINT, SIG_DFL);
        LauncherRequest request{
            .launcher = site.launcher, .hosts = site.hosts, .nodes_needed = nodes()};
        if (sides() == 2) std::tie(request.node_rank, request.master) = std::pair(side, master);
        LaunchResult result;
        try {
            SystemCommandRunner runner(site.environment);
            result = action(*choose_launcher(request, site.environment, runner));
        } catch (const std::exception& error) {
            result = {2, "", error.what()};
        }
        folder.write(formatted("out{}", side), result.out);
        folder.write(formatted("err{}", side), result.err);
        _exit(result.status);
    }

    void start(const Action& action, const Action& second_side = {}) {
        const std::string master = formatted("127.0.0.1:{}", free_port("127.0.0.1"));
        for (int side = 0; side < sides(); ++side) {
            pids.push_back(fork());
            if (pids.back() < 0) throw std::runtime_error("cannot fork");
            if (pids.back() == 0)
                be_side(side, master, side == 1 && second_side ? second_side : action);
        }
    }

    std::vector<LaunchResult> finish() {
        std::vector<LaunchResult> results;
        for (const pid_t pid : std::exchange(pids, {})) {
            int status = 0;
            waitpid(pid, &status, 0);
            results.push_back({WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
                               folder.read(formatted("out{}", results.size())),
                               folder.read(formatted("err{}", results.size()))});
        }
        return results;
    }

    /// The result, on which all sides must agree.
    LaunchResult agreed() {
        const std::vector<LaunchResult> results = finish();
        EXPECT_EQ(results.front().status, results.back().status);
        EXPECT_EQ(results.front().out, results.back().out);
        EXPECT_EQ(results.front().err, results.back().err);
        return results.front();
    }

    [[nodiscard]] bool comes_to(int running_ranks) const {
        return eventually([&] {
            int count = 0;
            for (int rank = 0; rank < ranks(); ++rank) {
                count += is_running(folder.read(formatted("pid{}", rank))) ? 1 : 0;
            }
            return count == running_ranks;
        });
    }

    [[nodiscard]] Launch reporting() const {
        return launch_of(R"(printf '%s|' "$VALUE" "${EMPTY-unset}" "$@" >given$rank
            echo "$NVSHMEM_BOOTSTRAP$NVSHMEM_BOOTSTRAP_PMI/$NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME/$SHMEMTUNE_MASTER" >boot$rank
            echo "complaint $rank" >&2
            echo )" + node_word +
                         " >node$rank; echo $rank:" + local_rank_word);
    }

    void expect_reports(const std::string& out) const {
        const std::map<std::string, std::string> bootstraps{{"local", "/lo/127.0.0.1:[0-9]+"},
                                                            {"pair", "//127.0.0.1:[0-9]+"},
                                                            {"srun", "PMI-2//"},
                                                            {"mpirun", "MPI//"},
                                                            {"hydra", "//"},
                                                            {"custom", "//"}};
        std::vector<std::string> lines;
        std::set<std::string> names;
        for (int rank = 0; rank < ranks(); ++rank) {
            lines.push_back(formatted("{}:{}", rank, rank % 2));
            EXPECT_EQ(folder.read(formatted("given{}", rank)),
                      hostile + "\nmore||" + hostile + "||");
            EXPECT_EQ(folder.read(formatted("boot{}", rank)), folder.read("boot0"));
            EXPECT_EQ(folder.read(formatted("node{}", rank)),
                      folder.read(formatted("node{}", rank ^ 1)));
            names.insert(folder.read(formatted("node{}", rank)));
        }
        EXPECT_THAT(words(out, "\n"), testing::UnorderedElementsAreArray(lines));
        EXPECT_THAT(folder.read("boot0"), testing::MatchesRegex(bootstraps.at(GetParam()) + "\n"));
        EXPECT_EQ(std::ssize(names), nodes() / sides());
    }

    Site site;
    TempFolder folder;
    std::vector<pid_t> pids;
};

TEST_P(Launching, PlacesRanksByBlockAndGivesEachTheVariablesAndBootstrap) {
    start(running(reporting()));
    const LaunchResult result = agreed();
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.err, HasSubstr(formatted("complaint {}\n", ranks() - 1)));
    expect_reports(result.out);
}

TEST_P(Launching, TheScriptDoesTheSame) {
    start(scripted(reporting()));
    std::string out;
    for (const LaunchResult& result : finish()) {
        EXPECT_EQ(result.status, 0) << result.err;
        out += result.out;
    }
    expect_reports(out);
}

TEST_P(Launching, UsesOneNodeWhereOneIsAskedFor) {
    Launch launch = launch_of("echo " + node_word);
    launch.placement = {1, 3};
    start(running(launch));
    const LaunchResult result = agreed();
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(words(result.out, "\n"),
                testing::AllOf(testing::SizeIs(3), testing::Each(words(result.out, "\n").at(0))));
}

TEST_P(Launching, AFailedRankEndsTheOthers) {
    start(running(hanging("echo broken >&2; exit 7")));
    const LaunchResult result = agreed();
    // srun gives the highest status, which is that of the ranks that it killed.
    EXPECT_THAT(result.status,
                testing::AnyOf(7, GetParam() == "srun" ? testing::Gt(128) : testing::Gt(255)));
    EXPECT_THAT(result.err, HasSubstr("broken"));
    EXPECT_TRUE(comes_to(0));
}

TEST_P(Launching, AHangEndsAtTheLimit) {
    start(running(hanging(), 1s));
    EXPECT_EQ(agreed().status, CommandResult::timed_out);
    EXPECT_TRUE(comes_to(0));
}

TEST_P(Launching, AnInterruptLeavesNoRank) {
    start(running(hanging()));
    EXPECT_TRUE(comes_to(ranks()));
    kill(pids.back(), SIGINT);
    EXPECT_EQ(agreed().status, LaunchResult::interrupted);
    EXPECT_TRUE(comes_to(0));
}

TEST_P(Launching, BeingKilledLeavesNoRank) {
    start(running(hanging(), 600s));
    EXPECT_TRUE(comes_to(ranks()));
    kill(pids.front(), SIGKILL);
    EXPECT_TRUE(comes_to(0));
    EXPECT_EQ(finish().back().status, sides() == 2 ? LaunchResult::interrupted : -SIGKILL);
}

using LaunchingLocally = Launching;

TEST_P(LaunchingLocally, TheScriptEndsTheOthersAfterAFailure) {
    start(scripted(hanging("exit 7")));
    const LaunchResult result = agreed();
    EXPECT_EQ(result.status, 7);
    EXPECT_EQ(result.err, "");
}

using LaunchingAPair = Launching;

TEST_P(LaunchingAPair, StaysInStepOverFailuresAndLargeOutputs) {
    const Launch large = launch_of("[ $# = 0 ] && exit $rank; yes $((rank / 2)) | head -n 2000000");
    Launch failing = large;
    failing.program.resize(1);
    start([&](Launcher& launcher) {
        if (launcher.run(failing, 60s, {}).status == 0) return LaunchResult{99};
        return launcher.run(large, 60s, {});
    });
    const LaunchResult result = agreed();
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(result.out.size(), 16'000'000U);
    EXPECT_EQ(result.out.find('1'), 8'000'000U);
}

TEST_P(LaunchingAPair, AllowsOtherPathsButNoOtherArguments) {
    const Launch first{{"true", "/one/path", "--size=8"}, ProgramKind::no_nvshmem, {2, 1}};
    Launch second{
        {"/bin/true", "/another", "--size=8"}, ProgramKind::no_nvshmem, {2, 1}, {{"A", "b"}}};
    start(running(first), running(second));
    EXPECT_EQ(agreed().status, 0);
    second.program.back() = "--size=16";
    start(running(first), running(second));
    for (const LaunchResult& result : finish()) {
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, testing::AllOf(HasSubstr("nodes differ"), HasSubstr("--size=16")));
    }
}

using LaunchingAtASite = Launching;

TEST_P(LaunchingAtASite, ExecGivesEachRankItsOwnNic) {
    start(running({{SHMEMTUNE_PATH, "exec", "--nics", "mlx5_0,mlx5_1", "--", "sh", "-c",
                    "echo " + rank_word + " $NVSHMEM_HCA_LIST"},
                   ProgramKind::no_nvshmem,
                   {2, 2}}));
    const LaunchResult result = agreed();
    EXPECT_THAT(words(result.out, "\n"), testing::UnorderedElementsAre("0 mlx5_0:1", "1 mlx5_1:1",
                                                                       "2 mlx5_0:1", "3 mlx5_1:1"))
        << result.err;
}

const auto by_name = [](const auto& parameter) { return parameter.param; };
INSTANTIATE_TEST_SUITE_P(, Launching,
                         testing::Values("local", "pair", "mpirun", "hydra", "srun", "custom"),
                         by_name);
INSTANTIATE_TEST_SUITE_P(, LaunchingLocally, testing::Values("local"), by_name);
INSTANTIATE_TEST_SUITE_P(, LaunchingAPair, testing::Values("pair"), by_name);
INSTANTIATE_TEST_SUITE_P(, LaunchingAtASite, testing::Values("mpirun", "hydra", "srun"), by_name);

}  // namespace
}  // namespace shmemtune::test
