#include <gmock/gmock.h>

#include "helpers/cli.h"
#include "measure/launch/launcher.h"
#include "support/error.h"
#include "support/socket.h"

namespace shmemtune::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const CommandResult hydra{0, "HYDRA build details:\n"};
const CommandResult open_mpi{0, "mpirun (Open MPI) 5.0.5\n"};

class LauncherChoice : public testing::Test {
protected:
    void allocate(const std::string& plugins = "none\npmi2\npmix\n") {
        environment.insert({{"SLURM_JOB_ID", "7"},
                            {"SLURM_JOB_NUM_NODES", "3"},
                            {"SLURM_JOB_NODELIST", "gpu[1-3]"}});
        runner.results["srun --version"] = {0, "slurm 23.11\n"};
        runner.results["srun --mpi=list"] = {0, plugins};
        runner.results["scontrol show hostnames gpu[1-3]"] = {0, "gpu1\ngpu2\ngpu3\n"};
    }

    std::unique_ptr<Launcher> choose(const LauncherRequest& request) {
        return choose_launcher(request, environment, runner);
    }

    std::string script(const LauncherRequest& request,
                       ProgramKind kind = ProgramKind::own_benchmark) {
        return choose(request)->script({{"./app"}, kind, {request.nodes_needed, 2}});
    }

    std::string refusal(const LauncherRequest& request) {
        try {
            return "chose " + choose(request)->name();
        } catch (const UserError& error) {
            return error.what();
        }
    }

    Variables environment;
    FakeRunner runner;
};

TEST_F(LauncherChoice, PrefersSrunThenNvshmrunThenHydraThenOpenMpi) {
    const LauncherRequest perftests{.runs_perftests = true};
    EXPECT_THAT(refusal(perftests), HasSubstr("put one on PATH"));
    runner.results["mpirun --version"] = open_mpi;
    EXPECT_EQ(choose(perftests)->name(), "mpirun");
    runner.results["mpiexec.hydra --version"] = hydra;
    EXPECT_THAT(script(perftests), HasSubstr("mpiexec.hydra -n 2 -ppn 2"));
    runner.results["nvshmrun --version"] = hydra;
    EXPECT_THAT(script(perftests), HasSubstr("nvshmrun -n 2 -ppn 2"));
    EXPECT_EQ(choose({})->name(), "local");
    allocate();
    EXPECT_EQ(choose(perftests)->name(), "srun");
    EXPECT_EQ(choose(perftests)->nodes_available(), 3);
}

TEST_F(LauncherChoice, KnowsAnMpirunThatIsHydra) {
    runner.results["mpirun --version"] = hydra;
    EXPECT_EQ(choose({.launcher = "mpirun"})->name(), "hydra");
    runner.results["mpirun --version"] = open_mpi;
    EXPECT_THAT(refusal({.launcher = "hydra"}), HasSubstr("not found as Hydra"));
}

TEST_F(LauncherChoice, NeverRunsOnALoginNode) {
    allocate();
    EXPECT_EQ(choose({})->name(), "srun");
    runner.results["scontrol show hostnames gpu[1-3]"].output += run_shell("uname -n").output;
    EXPECT_EQ(choose({})->name(), "local");
    runner.results.clear();
    environment["SLURMD_NODENAME"] = "gpu1";
    EXPECT_EQ(choose({})->name(), "local");
}

TEST_F(LauncherChoice, NeverAllocates) {
    for (const char* launcher : {"srun", "/opt/srun -n {pes}", "timeout 9 srun", "salloc srun"}) {
        EXPECT_THAT(refusal({.launcher = launcher}), HasSubstr("would allocate")) << launcher;
    }
    for (const char* launcher : {"srun", "srun -n {pes}"}) {
        const CommandResult outside = run_shell(script({.launcher = launcher, .dry_run = true}));
        EXPECT_EQ(outside.status, 2);
        EXPECT_THAT(outside.output, HasSubstr("inside a Slurm allocation"));
    }
    allocate();
    EXPECT_THAT(refusal({.launcher = "salloc -N2 srun"}), HasSubstr("would allocate"));
    EXPECT_THAT(refusal({.nodes_needed = 4}), HasSubstr("srun launcher has 3 nodes"));
}

TEST_F(LauncherChoice, MatchesSlurmsPluginAndTheBootstrap) {
    const auto pmix = AllOf(HasSubstr("--mpi=pmix "), HasSubstr("NVSHMEM_BOOTSTRAP_PMI=PMIX"));
    allocate("none\npmix\n");
    EXPECT_THAT(script({}), pmix);
    allocate();
    EXPECT_THAT(script({}), AllOf(HasSubstr("--mpi=pmi2"), HasSubstr("BOOTSTRAP_PMI=PMI-2")));
    for (const auto& [name, value] : Variables{{"NVSHMEM_BOOTSTRAP_PMI", "PMIX"},
                                               {"NVSHMEM_BOOTSTRAP", "MPI"},
                                               {"SLURM_MPI_TYPE", "pmix"}}) {
        environment[name] = value;
        EXPECT_THAT(script({}), pmix) << name;
        environment.erase(name);
    }
}

TEST_F(LauncherChoice, GivesEachKindOfProgramItsBootstrapUnderOpenMpi) {
    const LauncherRequest request{.launcher = "mpirun", .dry_run = true};
    EXPECT_THAT(script(request), HasSubstr("env NVSHMEM_BOOTSTRAP=MPI ./app"));
    EXPECT_THAT(script(request, ProgramKind::perftest),
                HasSubstr("env NVSHMEMTEST_USE_MPI_LAUNCHER=1 ./app"));
    EXPECT_THAT(script(request, ProgramKind::no_nvshmem), HasSubstr("env ./app"));
}

TEST_F(LauncherChoice, KeepsTheUsersBootstrapSettings) {
    environment = {{"NVSHMEM_BOOTSTRAP_PMI", "PMI"}, {"NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME", "eth0"}};
    EXPECT_THAT(script({}), AllOf(HasSubstr("IFNAME=eth0"), Not(HasSubstr("IFNAME=lo"))));
    EXPECT_THAT(script({.launcher = "mpirun", .dry_run = true}), HasSubstr("BOOTSTRAP_PMI=PMI "));
}

TEST_F(LauncherChoice, FillsInTheUsersCommandAndInfersItsBootstrap) {
    allocate();
    EXPECT_THAT(
        script({.launcher = "srun --mpi pmix -N{nodes} -n {pes} -J 'a {ppn}'", .nodes_needed = 2}),
        HasSubstr("srun --mpi pmix -N2 -n 4 -J 'a 2' env NVSHMEM_BOOTSTRAP_PMI=PMIX ./app"));
    runner.results["/opt/mpirun --version"] = open_mpi;
    EXPECT_THAT(script({.launcher = "/opt/mpirun -np {pes}"}), HasSubstr("BOOTSTRAP=MPI"));
    EXPECT_THAT(script({.launcher = "jsrun -n {pes}"}), HasSubstr("jsrun -n 2 env ./app"));
}

TEST_F(LauncherChoice, ADryRunNeedsNoTool) {
    EXPECT_EQ(choose({.dry_run = true})->name(), "local");
    EXPECT_EQ(choose({.nodes_needed = 2, .dry_run = true})->name(), "srun");
    EXPECT_EQ(choose({.launcher = "hydra", .nodes_needed = 2, .dry_run = true})->name(), "hydra");
    EXPECT_THAT(script({.hosts = {"a", "b", "c"}, .nodes_needed = 2, .dry_run = true}),
                HasSubstr("--host a:2,b:2 "));
}

TEST_F(LauncherChoice, ResolvesTheMastersName) {
    runner.results["getent hosts first"] = {0, "::1 first\n"};
    runner.results["getent ahostsv4 first"] = {0, "127.0.0.5 STREAM first\n"};
    EXPECT_THAT(script({.node_rank = 1, .master = "first:4000", .nodes_needed = 2}),
                AllOf(HasSubstr("SHMEMTUNE_MASTER=127.0.0.5:4001"), HasSubstr("rank 3 1")));
}

TEST_F(LauncherChoice, SaysWhatIsWrongWithTheFlags) {
    const Listener taken({"127.0.0.1"});
    const std::string master = "127.0.0.1:" + std::to_string(taken.port());
    const std::vector<std::pair<LauncherRequest, std::string>> cases{
        {{.launcher = "mpirn"}, "did you mean mpirun?"},
        {{.launcher = "launch -n $N"}, "not read by a shell"},
        {{.launcher = "launch -H {hosts}"}, "name them with --hosts"},
        {{.launcher = "local", .nodes_needed = 2}, "2 nodes are needed"},
        {{.launcher = "local", .runs_perftests = true}, "cannot start NVIDIA's perftests"},
        {{.launcher = "local", .hosts = {"a"}}, "cannot use --hosts"},
        {{.hosts = {"a", "a"}}, "names a twice"},
        {{.hosts = {"a:8"}}, "plain host names"},
        {{.node_rank = 0}, "needs both"},
        {{.node_rank = 2, .master = master}, "is 0 or 1"},
        {{.node_rank = 1, .master = "a:b"}, "HOST or HOST:PORT"},
        {{.node_rank = 1, .master = "nameless"}, "no IPv4 address"},
        {{.node_rank = 0, .master = master}, "cannot listen on " + master},
        {{.node_rank = 1, .master = master, .dry_run = true}, "--dry-run cannot"},
        {{.launcher = "srun", .node_rank = 1, .master = master}, "uses no launcher"}};
    for (const auto& [request, cause] : cases) EXPECT_THAT(refusal(request), HasSubstr(cause));
}

}  // namespace
}  // namespace shmemtune::test
