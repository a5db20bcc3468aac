#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "advice/moves/metrics.h"
#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

const std::string profile_fixtures = SOURCE_DIR "/tests/fixtures/";
const std::string records_csv = profile_fixtures + "ncu-2025.3/records.raw.csv";

// It notes its arguments, runs the program once for each pass, and logs a real table. A file
// `before` in its folder can change any of that.
constexpr auto fake_ncu = R"sh(#!/bin/sh
here=${0%/*}
printf '%s\n' "$*" >>"$here/calls"
all=$*
while [ "$1" != --metrics ]; do [ "$1" = --log-file ] && log=$2; shift; done
metrics=$2
shift 2
. "$here/before"
"$@" || exit
[ -z "$twice" ] || "$@" || exit
cp "$TABLE" "$log"
)sh";

class ProfileRunTest : public testing::Test {
protected:
    ProfileRunTest() {
        site.write_script("ncu", fake_ncu);
        site.write("before", "");
        site.write_script("mpirun", "#!/bin/sh\nPMI_RANK=1 \"$@\" && PMI_RANK=0 \"$@\"\n");
        site.write_script("app", "#!/bin/sh\necho \"$PMI_RANK$NVSHMEM_X\" >>\"${0%/*}/runs\"\n");
        cli.environment = {{"PATH", site.path() + ":/usr/bin:/bin"}, {"TABLE", records_csv}};
    }

    Reply start(const std::string& rest) {
        return cli.run(formatted("profile --format json --out {} {}", out, rest));
    }
    [[nodiscard]] std::vector<std::string> calls() const {
        const std::string text = site.read("calls");
        const auto lines = words(text, "\n");
        return {lines.begin(), lines.end()};
    }

    TempFolder site;
    std::string out = site.path() + "/out";
    Cli cli;
    std::size_t planned = moves::metric_groups(90).size() + 1;
};

TEST_F(ProfileRunTest, TimesThenCountsTheKernelsThatMatter) {
    const Reply reply = start("-- mpirun app");
    ASSERT_EQ(reply.status, 0) << reply.out << reply.err;
    ASSERT_EQ(calls().size(), planned);
    EXPECT_THAT(calls(), testing::Each(HasSubstr("--replay-mode application")));
    EXPECT_THAT(calls().back(), HasSubstr("\\b(advance)$"));
    const auto json = reply.json();
    EXPECT_EQ(json["replay_mode"], "application");
    EXPECT_EQ(json["clock_control"], "none");
    EXPECT_THAT(json["kernels"][0]["moves"][0]["command"].get<std::string>(),
                testing::EndsWith("/out --kernel advance"));
    EXPECT_EQ(cli.run("report --format json " + out).json()["kernels"][0]["floor"],
              json["kernels"][0]["floor"]);
    EXPECT_THAT(reply.finding_ids(), testing::IsEmpty());
}

TEST_F(ProfileRunTest, CountsNoKernelThatWaits) {
    cli.environment["TABLE"] = profile_fixtures + "ncu-2025.3/rank0-times.csv";
    const Reply reply = start("--max-launches 6 -- app");
    EXPECT_THAT(calls().back(), AllOf(HasSubstr("bulk_put"), Not(HasSubstr("barrier_on")),
                                      Not(HasSubstr("init_array"))));
    EXPECT_THAT(reply.finding_ids(), Contains("launches-capped"));
}

TEST_F(ProfileRunTest, WithholdsCountersOfLaunchesUnlikeTheTimedOnes) {
    const std::string first =
        "ID,\"Kernel Name\",Grid Size,gpu__time_duration.sum\n,,,us\n0,k(),\"(8, 1, 1)\",70\n";
    cli.environment["TABLE"] = site.write("counted.csv", first);
    site.write("before", "case $log in */times.csv) TABLE=$here/timed.csv;; esac");
    for (const auto& [later, reason] :
         std::map<std::string, std::string>{{"\"(8, 1, 1)\",900", "take 70 us on average"},
                                            {"\"(64, 1, 1)\",900", "another grid"},
                                            {"\"(8, 1, 1)\",90", ""},
                                            {"\"(64, 1, 1)\",2", ""}}) {
        site.write("timed.csv", formatted("{}1,k(),{}\n", first, later));
        std::filesystem::remove_all(out);
        const Reply reply = start("-- app");
        EXPECT_EQ(reply.status, reason.empty() ? 0 : 3) << later;
        EXPECT_EQ(includes(reply.finding_ids(), "launches-untypical"), !reason.empty());
        if (reason.empty()) continue;
        EXPECT_THAT(cli.run("report " + out).prose(),
                    AllOf(HasSubstr(reason), HasSubstr("--skip")));
        EXPECT_THAT(cli.run("experiment --init - --move coalesce --from " + out).err,
                    HasSubstr(reason));
    }
}

TEST_F(ProfileRunTest, NeverStartsOneRankTwice) {
    site.write("before", "case $metrics in *dram__bytes_read*sm__warps_active*) twice=1;; esac");
    EXPECT_EQ(start("-- mpirun app").status, 0);
    EXPECT_EQ(calls().size(), planned + 2);
    const std::string runs = site.read("runs");
    EXPECT_EQ(std::ranges::count(runs, '0'), std::ranges::count(runs, '1'));
}

TEST_F(ProfileRunTest, ResumesWithItsSettingsAndRepeatsNothing) {
    cli.environment["NVSHMEM_X"] = "kept";
    site.write("before", "case $log in */shared.csv) exit 9;; esac");
    const Reply stopped = start("-- app");
    EXPECT_EQ(stopped.status, 3);
    EXPECT_THAT(stopped.finding_ids(),
                testing::ElementsAre("program-failed", "profile-unfinished"));
    site.write("before", "");
    cli.environment.erase("NVSHMEM_X");
    EXPECT_EQ(cli.run("profile --resume " + out).status, 0);
    EXPECT_EQ(cli.run("profile --resume " + out).status, 0);
    EXPECT_EQ(calls().size(), planned + 1);
    EXPECT_EQ(site.read("runs").size(), planned * std::string("kept\n").size());
}

TEST_F(ProfileRunTest, AnInterruptSaysHowToGoOn) {
    site.write("before", formatted("kill -INT {}; sleep 5", getpid()));
    // A shell starts its background jobs with the signal ignored.
    const auto previous = std::signal(SIGINT, SIG_DFL);
    const Reply reply = start("-- app");
    std::signal(SIGINT, previous);
    EXPECT_EQ(reply.status, 2);
    EXPECT_THAT(reply.err, HasSubstr("shmemtune profile --resume "));
}

TEST_F(ProfileRunTest, FollowsAPlainProgramsChildrenSinceAForkedPeHangsOtherwise) {
    EXPECT_EQ(start("-- /bin/true").status, 0);
    EXPECT_THAT(calls(), testing::Each(HasSubstr("--target-processes all")));
}

TEST_F(ProfileRunTest, NamesEachFailure) {
    for (const auto& [before, id] : std::map<std::string, std::string>{
             {"echo ==ERROR== ERR_NVGPUCTRPERM >$log; exit 1", "counters-not-permitted"},
             {"echo ==WARNING== No kernels were profiled. >$log; exit", "no-kernels"},
             {"exit", "rank-not-profiled"},
             {"twice=1", "needs-several-passes"},
             {"sleep 9", "profile-timed-out"}}) {
        site.write("before", before);
        std::filesystem::remove_all(out);
        const Reply reply = start("--timeout 1 -- mpirun app");
        EXPECT_EQ(reply.status, 3) << id;
        EXPECT_EQ(reply.finding_ids().at(0), id);
    }
}

TEST_F(ProfileRunTest, ADryRunRunsNothing) {
    EXPECT_EQ(start("--dry-run --arch 90 -- mpirun app").json()["commands"].size(), planned);
    EXPECT_EQ(start("--dry-run --rank 1 -- mpirun -np 2 app -n 1").status, 0);
    EXPECT_FALSE(std::filesystem::exists(out));
    EXPECT_FALSE(std::filesystem::exists(site.path() + "/calls"));
}

TEST_F(ProfileRunTest, RefusesWrongUsage) {
    const std::string report = site.write("a", std::string("NVR\0\2", 5));
    site.write_script("ncu", "#!/bin/sh\nexit 1\n");
    for (const auto& [arguments, message] : std::map<std::string, std::string>{
             {"", "takes one of"},
             {"-- absent", "absent is not a program"},
             {"--ncu absent -- app", "--ncu: absent"},
             {"--rank 1 -- /bin/true", "needs a launcher"},
             {"--rank 2 -- mpirun -np 2 app -n 9", "starts 2 ranks"},
             {"--rank 2 -- srun --ntasks=2 app", "starts 2 ranks"},
             {"--out " + profile_fixtures + "profile-1 -- app", "holds a run"},
             {"--gpu H200 " + records_csv, "counters are of the H100 SXM"},
             {"--kernel k " + profile_fixtures + "nsys-2025.3", "none were given"},
             {site.write("cut.csv", "ID,Kernel Name,gpu__time_duration.sum,sm__i"), "cut short"},
             {"--skip 1 " + records_csv, "is for a new run"},
             {"--kernel advanse " + records_csv, "there are advance"},
             {"--arch sm_80 " + records_csv, "counters are of sm_90"},
             {"--resume " + site.path(), "is not a run"},
             {site.path() + "/app", "put it after `--`"},
             {site.write("a.nsys-rep", "x"), "nsys stats --report"},
             {report, "ncu --import"}}) {
        const Reply reply = cli.run("profile " + arguments);
        EXPECT_EQ(reply.status, 2) << arguments;
        EXPECT_THAT(reply.err, HasSubstr(message));
    }
}

}  // namespace
}  // namespace shmemtune::test
