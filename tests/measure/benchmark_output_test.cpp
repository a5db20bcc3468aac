#include "measure/results/benchmark_output.h"

#include <gmock/gmock.h>

#include <sstream>

#include "helpers/property.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

BenchmarkOutput read(const std::string& text) {
    std::istringstream input(text);
    return read_benchmark_output(input, "out.txt");
}

std::string labels_text(const Labels& labels) {
    std::string text;
    for (const auto& [key, value] : labels) text += formatted(" {}={}", key, value);
    return text;
}

/// "test metric unit label=value: size=value size=value" for each curve.
std::vector<std::string> curves_of(const std::string& text) {
    std::vector<std::string> lines;
    for (const Curve& curve : read(text).curves) {
        lines.push_back(formatted("{} {} {}{}:", curve.test, curve.metric, curve.unit,
                                  labels_text(curve.labels)));
        for (const Point& point : curve.points) {
            lines.back() +=
                formatted(" {}={}{}", point.size, point.value, labels_text(point.labels));
        }
    }
    return lines;
}

/// "id:line" for each finding.
std::vector<std::string> findings_of(const std::string& text) {
    std::vector<std::string> ids;
    for (const Finding& finding : read(text).findings) {
        ids.push_back(formatted("{}:{}", finding.id, finding.evidence.front()->line));
    }
    return ids;
}

const std::string plain =
    "#shmem_put_latency\n"
    "size(B)     scope     latency (us)\n"
    "4           Warp      1.500000\n"
    "8           Warp      2.250000\n";
const std::string machine =
    "Stream_Latency\n"
    "&&&& PERF Stream_Latency___with _on_stream___size__4___latency 3.500000 -us\n"
    "&&&& PERF Stream_Latency___with _on_stream___size__8___latency 4.000000 -us\n";
const std::string boxed =
    "+------------------+-----------+\n"
    "| shmem_p_bw       | None      |\n"
    "+------------------+-----------+\n"
    "| size (Bytes)     | BW GB/sec |\n"
    "+------------------+-----------+\n"
    "| 1024             | 0.500000  |\n"
    "+------------------+-----------+\n";
const std::string pairs =
    "shmem_put_bw_uni (GB/s)\n"
    "      size (B)  PE 0 -> PE 1\n"
    "          1024          1.00\n"
    "          1024          3.00\n"
    "          2048          4.00\n";
const std::string collective =
    "#device_reduction\n"
    "size(B) count type redop scope latency(us) algbw(GB/s) busbw(GB/s)\n"
    "4 1 int32 sum t 9.000000 0.000 0.000\n";
const std::string tuning =
    "[tuning] SMs 24, NVL chunk 4, RDMA chunk 8: 90 + 900 us, 40.00 GB/s (RDMA), 130.00 GB/s "
    "(NVL)\n"
    "[tuning] SMs 24, NVL chunk 4, RDMA chunk 16: 45.00 GB/s (RDMA), 150.00 GB/s (NVL)\n"
    "[tuning] Best dispatch (FP8): SMs 24, NVL chunk 4, RDMA chunk 16: 45.00 GB/s (RDMA), "
    "150.00 GB/s (NVL)\n";
const std::string own =
    "shmemtune-bench rank pe=0 pes=2 host=a1 device=0 bus=0000:1b:00.0 uuid=GPU-1 gpu=Big GPU\n"
    "shmemtune-bench fact name=format value=1\n"
    "shmemtune-bench point test=put_bw route=plain size=8 metric=bandwidth unit=GB/s iterations=9 "
    "samples=1,2,3\n"
    "shmemtune-bench point test=put_bw route=tma size=8 metric=bandwidth unit=GB/s samples=5\n"
    "shmemtune-bench point test=put_bw route=plain size=16 metric=bandwidth unit=GB/s iterations=4 "
    "samples=4\n"
    "shmemtune-bench skip test=barrier reason=the PEs take turns, pes=2\n"
    "shmemtune-bench done pe=0\n";

TEST(BenchmarkOutput, ReadsEachLayoutInInputOrder) {
    EXPECT_THAT(curves_of(plain + machine + boxed + pairs + collective + plain),
                ElementsAre("shmem_put_latency latency us scope=warp: 4=1.5 8=2.25",
                            "Stream_Latency latency us variant=with _on_stream: 4=3.5 8=4",
                            "shmem_p_bw bandwidth GB/sec: 1024=0.5",
                            "shmem_put_bw_uni bandwidth GB/s pair=0->1: 1024=2 2048=4",
                            "device_reduction latency us redop=sum scope=thread type=int32: 4=9",
                            "shmem_put_latency latency us scope=warp: 4=1.5 8=2.25"));
    EXPECT_THAT(curves_of(machine + machine), testing::SizeIs(2));
}

TEST(BenchmarkOutput, ReadsTheSpreadOfRepetitions) {
    for (const char* text :
         {"&&&& PERF_STATS a_b___None___size__4___latency -us mean=2.0 stddev=1.0 min=1.0 max=3.0 "
          "repetitions=3\n",
          "size(B) scope latency (us) stddev (us) min (us) max (us) repetitions\n4 None 2 1 1 3 "
          "3\n",
          "size(B) count type latency(us) stddev(us) min_lat(us) max_lat(us) repetitions "
          "algbw(GB/s) busbw(GB/s)\n4 1 int 2 1 1 3 3 0.1 0.1\n",
          "size (B)  PE 0 -> PE 1\n4 1.00\n4 2.00\n4 3.00\n"}) {
        SCOPED_TRACE(text);
        const Point point = read(text).curves.at(0).points.at(0);
        EXPECT_DOUBLE_EQ(point.value, 2);
        EXPECT_DOUBLE_EQ(point.stddev.value(), 1);
        EXPECT_EQ(point.min, 1);
        EXPECT_EQ(point.max, 3);
        EXPECT_EQ(point.repetitions, 3);
    }
    const auto once =
        read("size(B) scope BW (GB/sec) stddev (GB/sec) repetitions\n4 None 2 NA 1\n");
    EXPECT_EQ(once.curves.at(0).points.at(0).stddev, std::nullopt);
}

TEST(BenchmarkOutput, KeepsOnThePointsWhatDiffersWithinATable) {
    EXPECT_THAT(curves_of(plain + "4 Block 3.000000\n"),
                ElementsAre("shmem_put_latency latency us: 4=1.5 scope=warp 8=2.25 scope=warp "
                            "4=3 scope=block"));
    EXPECT_THAT(curves_of("size (B) PE 0 -> PE 2 PE 1 -> PE 3\n8 1.00 2.00\n8 3.00 4.00\n"),
                ElementsAre("untitled bandwidth GB/s: 8=2 pair=0->2 8=3 pair=1->3"));
}

TEST(BenchmarkOutput, KeepsTheTablesOfTaggedRanksApart) {
    EXPECT_THAT(curves_of("0: #a_b\n1: #c_d\n0: size(B) scope latency (us)\n"
                          "1: size(B) scope latency (us)\n1: 4 None 2.0\n0: 4 None 1.0\n"),
                ElementsAre("a_b latency us: 4=1", "c_d latency us: 4=2"));
}

TEST(BenchmarkOutput, CorrectsKnownMislabels) {
    const std::string bandwidth =
        "#shmem_put_bw_uni\nsize(B) type scope latency(us) algbw(GB/s) busbw(GB/s)\n"
        "4096 None 7.000000 1.000 1.000\n";
    EXPECT_THAT(curves_of(bandwidth), ElementsAre("shmem_put_bw_uni bandwidth GB/sec: 4096=7"));
    EXPECT_THAT(findings_of(bandwidth),
                ElementsAre("binary-gigabytes:1", "mislabelled-bandwidth:2"));
    EXPECT_THAT(findings_of(boxed), ElementsAre("binary-gigabytes:2"));

    const std::string get = "#shmem_g_latency\nsize(B) scope latency (us)\n";
    EXPECT_EQ(read(get + "4 Thread 1.0\n").curves.at(0).test, "shmem_get_latency");
    EXPECT_THAT(findings_of(get + "4 Thread 1.0\n"), ElementsAre("mislabelled-get-latency:1"));
    EXPECT_EQ(read(get + "4 None 1.0\n").curves.at(0).test, "shmem_g_latency");
}

TEST(BenchmarkOutput, WarnsOfSizesThatMoveNothing) {
    const std::string table =
        "number of ctas: 4, threads per cta: 64 stride: 1, threadgroup_scope: all_scopes,\n"
        "#shmem_put_bw_uni\nsize(B) scope BW (GB/sec)\n";
    EXPECT_THAT(findings_of(table + "16 None 0.1\n"), ElementsAre("sizes-move-nothing:2"));
    EXPECT_THAT(findings_of(table + "32 None 0.1\n"), IsEmpty());
}

TEST(BenchmarkOutput, LeavesOutRowsThatAreCutOff) {
    const std::vector<std::pair<std::string, std::string>> cuts{
        {plain, "16"},
        {plain, "16  Wa"},
        {plain, "16  Warp  3.1"},
        {machine, "&&&& PERF Stream_Latency___with _on_stream___size__16___latency 4.1"},
        {machine, "&&&& PERF Stream_Latency___with _on_stream___size__16___latency 4.100000 -u"},
        {boxed, "| 2048 | 0.7"},
        {pairs, "4096  1"},
        {collective, "8 2 int32 sum t 9.000000"},
        {tuning, "[tuning] SMs 24, NVL chunk 8: 4"},
        {own, "shmemtune-bench point test=put_bw route=plain size=32 metric=band"}};
    for (const auto& [whole, tail] : cuts) {
        SCOPED_TRACE(tail);
        EXPECT_EQ(curves_of(whole + tail), curves_of(whole));
        EXPECT_THAT(findings_of(whole + tail),
                    testing::Contains(formatted("row-cut-off:{}", split(whole, '\n').size())));
    }
}

TEST(BenchmarkOutput, LeavesOutARowThatAnotherRankSplit) {
    const std::string text = plain +
                             "1mype: 1 mype_node: 1 device name: X bus id: 2\n"
                             "6 Warp 3.000000\n32 Warp 4.000000\n";
    EXPECT_EQ(curves_of(text), curves_of(plain + "32 Warp 4.000000\n"));
    EXPECT_THAT(findings_of(text), ElementsAre("row-cut-off:5"));
    EXPECT_THAT(read(text).ranks, testing::SizeIs(1));
    EXPECT_EQ(curves_of(plain + "1WARN: odd\n6 Warp 3.000000\n"), curves_of(plain));
    for (const std::string& split_row : {plain + "16  ", boxed + "| ", machine + "&&&& PE"}) {
        EXPECT_THAT(findings_of(split_row + "Runtime options after parsing\n"),
                    testing::Contains(testing::StartsWith("row-cut-off")));
    }
}

TEST(BenchmarkOutput, DoesNotGuessAtOtherSpellingsOfNumbers) {
    for (const char* row :
         {"1,024 Warp 3.000000\n", "16 Warp 3,000000\n", "1 024 Warp 3.000000\n"}) {
        EXPECT_EQ(curves_of(plain + row), curves_of(plain)) << row;
        EXPECT_THAT(findings_of(plain + row), ElementsAre("row-unreadable:5")) << row;
    }
}

TEST(BenchmarkOutput, BadValuesAndComplaintsAreErrors) {
    for (const char* line :
         {"16 Warp inf", "16 Warp -nan", "16 Warp 0.000000", "16 Warp -1.000000", "[verify] FAIL",
          "Unknown option", "This test requires exactly two processes",
          "shmemtune-bench error test=put_bw reason=12 wrong words",
          "shmemtune-bench point test=a size=4 metric=rate unit=M/s samples=1,nan"}) {
        SCOPED_TRACE(line);
        const BenchmarkOutput output = read(plain + line);
        ASSERT_TRUE(has_error(output.findings));
        EXPECT_EQ(output.findings[0].evidence[0]->place(), "out.txt:5");
        EXPECT_EQ(curves_of(plain + line), curves_of(plain));
    }
}

TEST(BenchmarkOutput, AZeroFromRoundingIsNoError) {
    const std::string header = "#shmem_p_bw\nsize (B) PE 0 -> PE 1\n8192 1.00\n";
    EXPECT_THAT(findings_of(header + "4 0.00\n"), ElementsAre("rounded-to-zero:4"));
    EXPECT_THAT(findings_of(header + "1048576 0.00\n"), ElementsAre("invalid-value:4"));
}

TEST(BenchmarkOutput, ReadsRankLines) {
    const auto ranks = read(
                           "mype: 3 mype_node: 1 device name: Big GPU bus id: 45 \n"
                           "PE 3: GPU 1, UUID: GPU-77, peer: 1\n")
                           .ranks;
    ASSERT_EQ(ranks.size(), 1);
    EXPECT_EQ(ranks[0].pe, 3);
    EXPECT_EQ(ranks[0].local_pe, 1);
    EXPECT_EQ(ranks[0].gpu_name, "Big GPU");
    EXPECT_EQ(ranks[0].bus_id, "45");
    EXPECT_EQ(ranks[0].uuid, "GPU-77");
}

TEST(BenchmarkOutput, ReadsDeepEpSweepsWithNoSize) {
    EXPECT_THAT(curves_of(tuning +
                          "[tuning] Best combine: SMs 8, NVL chunk 2: 99.00 GB/s (NVL), t: 5 us\n"),
                ElementsAre("deepep_dispatch bandwidth GB/s link=RDMA nvl_chunk=4 sms=24 type=FP8: "
                            "0=40 rdma_chunk=8 0=45 rdma_chunk=16",
                            "deepep_dispatch bandwidth GB/s link=NVL nvl_chunk=4 sms=24 type=FP8: "
                            "0=130 rdma_chunk=8 0=150 rdma_chunk=16",
                            "deepep_combine bandwidth GB/s link=NVL nvl_chunk=2 sms=8: 0=99"));
}

TEST(BenchmarkOutput, ReadsOurOwnLines) {
    EXPECT_THAT(curves_of(own), ElementsAre("put_bw bandwidth GB/s route=plain: 8=2 16=4",
                                            "put_bw bandwidth GB/s route=tma: 8=5"));
    const BenchmarkOutput output = read(own);
    EXPECT_TRUE(output.curves[0].higher_is_better);
    EXPECT_THAT(output.curves[0].points[0].samples, ElementsAre(1, 2, 3));
    EXPECT_EQ(output.ranks.at(0).gpu_name, "Big GPU");
    EXPECT_EQ(output.ranks.at(0).bus_id, "0000:1b:00.0");
    EXPECT_EQ(output.ranks.at(0).pes, 2);
    EXPECT_EQ(output.facts.at("format"), "1");
    EXPECT_EQ(output.skipped.at(0).reason, "the PEs take turns, pes=2");
    EXPECT_THAT(output.finished_pes, ElementsAre(0));
    EXPECT_THAT(output.findings, IsEmpty());
    EXPECT_THAT(findings_of("shmemtune-bench rank pe=1\n"), ElementsAre("run-unfinished:1"));
    EXPECT_THROW(read("shmemtune-bench fact name=format value=2\n"), InputError);
}

TEST(BenchmarkOutput, MessyPastesReadTheSame) {
    const std::vector<std::string> layouts{plain, machine, boxed, pairs, collective, tuning, own};
    const std::vector<std::string> prefixes{
        "",   " 0: ",   "[1,0]<stdout>:", "[0] ",       "[job@1,0]<stdout>: ",
        "> ", "gpu7: ", "10:11:12.131 ",  "\033[32m\t", "2026-01-31T10:00:00.1Z 0: "};
    const std::vector<std::string> noise{"", "mype: 1 mype_node: 1 device name: X bus id: 2",
                                         "WARN: something else", "2 more processes sent this text"};
    const auto any = [](const auto& list) { return list[pick(0, std::ssize(list) - 1)]; };
    expect_property(300, [&] {
        std::string clean;
        for (int count = pick(1, 3); count > 0; --count) clean += any(layouts);
        const std::string prefix = any(prefixes);
        const std::string end = any(std::vector<std::string>{"\n", "\r\n", "  \n", "\033[0m\n"});
        std::string messy = pick(0, 1) ? "\xef\xbb\xbf" : "";
        if (pick(0, 1)) messy += "```console" + end + "me@login:~$ srun ./test" + end;
        for (const std::string_view line : words(clean, "\n")) {
            messy += prefix + std::string(line) + end;
            if (pick(0, 3) == 0) messy += prefix + any(noise) + end;
        }
        if (pick(0, 1)) messy += "```";
        RC_ASSERT(curves_of(messy) == curves_of(clean));
        RC_ASSERT(read(messy).findings.size() == read(clean).findings.size());
    });
}

}  // namespace
}  // namespace shmemtune::test
