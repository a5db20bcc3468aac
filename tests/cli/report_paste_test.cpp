#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "support/format.h"

namespace shmemtune::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string table =
    "#shmem_put_bw_uni\nsize(B) scope BW (GB/sec)\n1024 None 2.500000\n4096 None 9.000000\n";

std::string rank(int pe, int local_pe, const std::string& gpu, int bus) {
    return formatted("mype: {} mype_node: {} device name: {} bus id: {}\n", pe, local_pe, gpu, bus);
}

json shares_gpu(const std::string& ranks) {
    return ask("report", ranks + table).json()["shares_gpu"];
}

TEST(ReportPaste, PrintsTheHeadlineAndNoVerdict) {
    const Reply reply = Cli().run("report -", table);
    EXPECT_EQ(reply.status, 0);
    EXPECT_THAT(reply.prose(), HasSubstr("shmem_put_bw_uni peak 9.000 GB/sec at 4K"));
    EXPECT_THAT(reply.out,
                HasSubstr("\nRange assessment: not performed (no matched baseline supplied)\n"));
    EXPECT_THAT(reply.out, HasSubstr("`shmemtune transport`"));
}

TEST(ReportPaste, GivesTheCurvesAsJson) {
    const json report = ask("report", table).json();
    EXPECT_EQ(report["schema"], "shmemtune/report/1");
    EXPECT_EQ(report["findings"], json::array());
    const json& curve = report["curves"].at(0);
    EXPECT_EQ(curve["test"], "shmem_put_bw_uni");
    EXPECT_EQ(curve["unit"], "GB/sec");
    EXPECT_EQ(curve["labels"], json::object());
    EXPECT_EQ(curve["points"].at(0), json({{"size", 1024},
                                           {"value", 2.5},
                                           {"stddev", nullptr},
                                           {"min", nullptr},
                                           {"max", nullptr},
                                           {"repetitions", 1},
                                           {"samples", json::array()}}));
}

TEST(ReportPaste, TellsWhetherPesShareAGpu) {
    const std::string shared = rank(0, 0, "H100", 25) + rank(1, 1, "H100", 25);
    EXPECT_EQ(shares_gpu(shared), true);
    EXPECT_THAT(Cli().run("report -", shared + table).prose(), HasSubstr("not an interconnect"));
    EXPECT_EQ(shares_gpu(rank(0, 0, "H100", 25) + rank(1, 0, "H100", 25)), false);
    EXPECT_EQ(shares_gpu(rank(0, 0, "H100", 25) + rank(1, 1, "H100", 45)), false);
    EXPECT_EQ(shares_gpu(rank(0, 0, "GH200", 1) + rank(1, 1, "GH200", 1)), nullptr);
    EXPECT_EQ(shares_gpu(rank(0, 0, "H100", 25)), nullptr);
    EXPECT_EQ(shares_gpu("shmemtune-bench rank pe=0 uuid=A\nshmemtune-bench rank pe=1 uuid=A\n"),
              true);
    EXPECT_EQ(shares_gpu("a1:7:7 [0] NVSHMEM INFO More than 1 PE per GPU detected.\n"), true);
}

TEST(ReportPaste, AnErrorIsBadNews) {
    const Reply crashed = ask("report", table + "[put.cu:9] cuda failed with invalid argument\n");
    EXPECT_EQ(crashed.status, 1);
    EXPECT_THAT(crashed.finding_ids(), ElementsAre("run-failed"));
    const Reply refused = Cli().run("report -", "This test requires exactly two processes\n");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.prose(), HasSubstr("The run is not valid."));
}

TEST(ReportPaste, RefusesWhatHoldsNoResult) {
    const TempFolder folder;
    for (const char* text : {"", "hello\nUnknown option\n", "size(B) scope latency (us)\n"}) {
        const Reply reply = Cli().run("report " + folder.write("notes.txt", text));
        EXPECT_EQ(reply.status, 2);
        EXPECT_THAT(reply.err, HasSubstr("notes.txt: holds no benchmark output"));
    }
    EXPECT_THAT(ask("report", "size(B) scope latency (us)\n4 None 1,5\n").err,
                HasSubstr("standard input:2:"));
    EXPECT_EQ(Cli().run("report").status, 2);
}

}  // namespace
}  // namespace shmemtune::test
