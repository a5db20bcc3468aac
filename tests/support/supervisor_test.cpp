#include "support/supervisor.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include "helpers/sites.h"
#include "helpers/temp_folder.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Supervisor : public testing::Test {
protected:
    [[nodiscard]] Task shell(const std::string& script) const {
        return {{"sh", "-c", "cd \"$0\"; " + script, folder.path()},
                {{"PATH", value_of(process_environment(), "PATH")}}};
    }

    [[nodiscard]] bool has(const std::string& file) const { return !folder.read(file).empty(); }

    TempFolder folder;
    const std::string hang = "echo $$ >pid; exec sleep 600";
    const std::string await_pid = "until [ -s pid ]; do sleep 0.01; done; ";
};

TEST_F(Supervisor, KeepsTheStreamsApartAndGivesEmptyInput) {
    const Supervised result = supervise({shell("cat; echo out; printf err >&2")}, 60s);
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.out, "out\n");
    EXPECT_EQ(result.err, "err\n");
}

TEST_F(Supervisor, NeverMixesTwoTasksWithinALine) {
    const Supervised result = supervise(
        {shell("printf 'one '; echo >pid; until [ -e said ]; do sleep 0.01; done; echo line"),
         shell(await_pid + "echo another; touch said")},
        60s);
    EXPECT_THAT(words(result.out, "\n"), testing::UnorderedElementsAre("one line", "another"));
}

TEST_F(Supervisor, DropsOutputPastTheCapAndSaysSo) {
    const Supervised result = supervise({shell("yes 0123456789 | head -n 2000000")}, 60s);
    EXPECT_EQ(result.status, 0);
    EXPECT_LE(result.out.size(), Supervised::max_stream_bytes);
    EXPECT_TRUE(result.out.ends_with("\n0123456789\n"));
    EXPECT_THAT(result.err, HasSubstr("past 16 MiB was dropped"));
}

TEST_F(Supervisor, GivesTheStatusesOfAShell) {
    EXPECT_EQ(supervise({shell("kill -s KILL $$")}, 60s).status, 137);
    EXPECT_EQ(supervise({Task{.command = {folder.write("text", "")}}}, 60s).status, 126);
    const Supervised absent = supervise({Task{.command = {folder.path() + "/absent"}}}, 60s);
    EXPECT_EQ(absent.status, 127);
    EXPECT_THAT(absent.err, HasSubstr("absent: No such file"));
}

TEST_F(Supervisor, EndsTheOthersAfterAFailure) {
    EXPECT_EQ(supervise({shell(hang), shell(await_pid + "exit 7")}, 60s).status, 7);
    EXPECT_FALSE(is_running(folder.read("pid")));
}

TEST_F(Supervisor, KillsAnOrphanThatLeftTheSessionAndIgnoresTermination) {
    const std::string orphan = "setsid sh -c 'trap \"\" TERM; " + hang + "' & ";
    EXPECT_EQ(supervise({shell(orphan + await_pid)}, 60s).status, 0);
    EXPECT_FALSE(is_running(folder.read("pid")));
}

TEST_F(Supervisor, LetsALauncherCleanUpFirst) {
    const Task launcher = shell("trap 'echo cleaned; exit' TERM; sleep 600 & echo >pid; wait");
    const Supervised result = supervise({launcher}, 60s, {}, [&] { return has("pid"); });
    EXPECT_EQ(result.status, Supervised::called_off);
    EXPECT_EQ(result.out, "cleaned\n");
}

TEST_F(Supervisor, EndsAllAtTheLimit) {
    EXPECT_EQ(supervise({shell(hang)}, 200ms).status, 124);
    EXPECT_FALSE(is_running(folder.read("pid")));
}

TEST_F(Supervisor, SurvivesEachInterruptWithTheOutputSoFar) {
    for (const int number : interrupt_signals) {
        const auto previous = std::signal(number, SIG_DFL);
        folder.write("pid", "");
        const Supervised result = supervise({shell("echo so far; " + hang)}, 60s, {}, [&] {
            if (has("pid")) std::raise(number);
            return false;
        });
        EXPECT_EQ(std::signal(number, previous), SIG_DFL);
        EXPECT_EQ(result.status, 130);
        EXPECT_EQ(result.out, "so far\n");
        EXPECT_FALSE(is_running(folder.read("pid")));
    }
}

TEST_F(Supervisor, StartsNothingAfterAnInterruptBetweenRuns) {
    {
        const InterruptCatcher across_runs;
        std::raise(SIGTERM);
        EXPECT_EQ(supervise({shell("echo >pid")}, 60s).status, 130);
        EXPECT_FALSE(has("pid"));
    }
    EXPECT_EQ(supervise({shell("true")}, 60s).status, 0);
}

TEST_F(Supervisor, LeavesNothingRunningWhenATickThrows) {
    const auto tick = [&] {
        if (has("pid")) throw std::runtime_error("disk full");
    };
    EXPECT_THROW(supervise({shell(hang)}, 60s, tick), std::runtime_error);
    EXPECT_FALSE(is_running(folder.read("pid")));
}

TEST_F(Supervisor, LeavesNothingRunningWhenItsProcessGroupIsKilled) {
    const pid_t pid = fork();
    ASSERT_GE(pid, 0);
    if (pid == 0) {
        setpgid(0, 0);
        _exit(supervise({shell("setsid sh -c '" + hang + "' & wait")}, 600s).status);
    }
    EXPECT_TRUE(eventually([&] { return has("pid"); }));
    kill(-pid, SIGKILL);
    waitpid(pid, nullptr, 0);
    EXPECT_TRUE(eventually([&] { return !is_running(folder.read("pid")); }));
}

}  // namespace
}  // namespace shmemtune::test
