#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "support/format.h"
#include "support/shell.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;

struct TableForm {
    std::string text;
    std::string flags;
};

/// Each says that `new` takes 2 us more than `old`, at 4 KiB, 64 KiB and 1 MiB.
const std::vector<TableForm> forms_of_one_table{
    {"size,old,new\n4096,3.00,5.00\n65536,4.00,6.00\n1048576,20.00,22.00\n", "--unit us"},
    {"\xef\xbb\xbfsize;old (us);new (us)\r\n4.096;3,00;5,00\r\n65.536;4,00;6,00\r\n;;\r\n"
     "1.048.576;20,00;22,00\r\n"},
    {"Latency in \u00b5s\n\n\told\tnew\n4K\t3.00\t5.00\n64K\t4.00\t6.00\n1M\t20.00\t22.00\n"},
    {"> | Size (KiB) | **old** [ns] | new [ns] | ratio |\n> |--:|--|--|--|\n> | 4 | 3,000 | 5,000 "
     "| 0.6 |\n"
     "> | 64 | 4,000 | 6,000 | 0.67 |\n> | 1,024 | 20,000 | **22,000.0** | 0.91 |\n"},
    {"$ cat t\nsize old new change\n4 KB 3.00 us 5.00 us +67%\n64 KB 4.00 us 6000 ns +50%\n"
     "1 MB 20.00 us 22.00 us +10%\n2 PEs on one node\n"},
    {"  bytes    old    new\n   4096   3.00   5.00\n   8192          5.10\n  16384    n/a   5.20\n"
     "  65536   4.00   6.00\n1048576  20.00  22.00\n",
     "--unit usec"},
    {"size old Gb/s new Gb/s\n4096 10.9227 6.5536\n65536 131.072 87.3813\n1048576 419.430 "
     "381.300\n"},
    {",bytes,old_mb_per_s,new_mb_per_s,new/"
     "old\n0,4096,1365.33,819.2,0.6\n1,65536,16384,10922.67,0.7\n"
     "2,1048576,52428.8,47662.55,0.9\n"},
    {"size the old one my fix\n4K 0.33333 0.20000\n64K 0.25000 0.16667\n1M 0.050000 0.045455\n",
     "--unit Mop/s --a 'the old one' --b 'my fix'"},
    {"size old new\n(B) (ms) (ms)\n4096 3.00e-3 5.00e-3\n65536 4.00e-3 6.00e-3\n1048576 2.00e-2 "
     "2.20e-2\n"},
    {"size,release,us\n4K,3.7.2,3.00\n4K,3.8.0,5.00\n64K,3.7.2,4.00\n64K,3.8.0,6.00\n"
     "1M,3.7.2,20.00\n1M,3.8.0,22.00\n"},
    {"old,new,size\n3.00,5.00,4K\n4.00,6.00,64K\n20.00,22.00,1M\n", "--unit us"},
    {"size,3.7.2,3.8.0\n4096,3.00,5.00\n65536,4.00,6.00\n1048576,20.00,22.00\nmean,9.00,11.00\n",
     "--unit us"},
};

TEST(CompareTable, EveryFormGivesOneAnswer) {
    for (const auto& [text, flags] : forms_of_one_table) {
        const Reply reply = ask("compare", text, flags);
        SCOPED_TRACE(text + reply.err);
        ASSERT_EQ(reply.status, 3);
        const auto json = reply.json();
        EXPECT_EQ(json["verdict"], "inconclusive");
        EXPECT_EQ(json["attribution"], "fixed");
        EXPECT_NEAR(json["fixed_us"]["estimate"], 2, 0.002);
        EXPECT_TRUE(json["speedup"]["low"].is_null());
        EXPECT_TRUE(json["comparisons"].empty());
        EXPECT_EQ(json["curves"][0]["sizes"].size(), 3);
        EXPECT_EQ(json["curves"][0]["sizes"][2]["size"], 1 << 20);
    }
}

TEST(CompareTable, WhatIsAmbiguousOrBrokenIsRefusedWithItsLine) {
    const std::vector<std::pair<TableForm, std::string>> refusals{
        {{"size,old,new\n4096,1.5,2.5\n"}, ":1: 'old' has no unit"},
        {{"It gave us this\nsize,old,new\n4096,1.5,2.5\n"}, "has no unit"},
        {{"size,old (us),new (us)\n4096,1.5,2.5\n", "--unit GB/s"}, "but --unit says GB/s"},
        {{"size the old one my fix\n4096 1.5 2.5\n", "--unit us"}, ":1: the header is ambiguous"},
        {{"size|old|new\n4096|1,500|2,500\n", "--unit us"}, ":2: a comma before three digits"},
        {{"size,old,new\n4,1.5,2.5\n8,fast,2.5\n", "--unit us"}, ":3: 'fast' under 'old'"},
        {{"size,old,new\n4,1.5,2.5\n8,-1,2.5\n", "--unit us"}, ":3: '-1' under 'old'"},
        {{"size old new\n4 1.5 2.5\n8 1.5\n", "--unit us"}, ":3: has 2 cells under 3 headings"},
        {{"size,a,b\n4,1,2\nget:\nsize,a,b\n4,3,4\n", "--unit us"}, ":4: a second table"},
        {{"size,old,new\n4,1.5,2.5\n", "--unit us --b newer"}, "there are 'old' and 'new'"},
        {{"size,old\n4,1.5\n", "--unit us"}, "holds one variant"},
        {{"size,max,new\n4,1.5,2.5\n", "--unit us"}, "other columns: max"},
        {{"nothing here\n"}, "no table"},
        {{"a title\n``\n"}, "no table"},
        {{"4 1 2\nB us us\n4 1 2\n"}, ":1: no row of figures follows"},
    };
    for (const auto& [form, message] : refusals) {
        const Reply reply = ask("compare", form.text, form.flags);
        EXPECT_EQ(reply.status, 2) << form.text;
        EXPECT_THAT(reply.err, HasSubstr(message));
    }
}

TEST(CompareTable, SpreadOrRepeatedRowsAllowAVerdict) {
    for (const char* text : {"size old new\n4K 3.0 \u00b1 0.02 5.0 +/- 0.02\n",
                             "size,old,old stddev,new,new stddev\n4K,3.0,0.02,5.0,0.02\n",
                             "run,size,old,new\n1,4K,3.01,5.02\n2,4K,2.99,4.97\n3,4K,3.00,5.01\n",
                             "size,old #1,old #2,new #1,new #2\n4K,3.01,2.99,5.01,4.99\n"}) {
        EXPECT_EQ(ask("compare", text, "--unit us").status, 1) << text;
        EXPECT_EQ(ask("compare", text, "--unit GB/s").json()["verdict"], "better") << text;
    }
    EXPECT_EQ(ask("compare", "size old new\n4K 3.0 \u00b1 2 5.0 \u00b1 2\n", "--unit us").status,
              3);
}

TEST(CompareTable, ASecondChunkSizeTellsMessagesFromBytes) {
    std::string one = "size,chunk,old,new\n";
    std::string two = one;
    for (const int chunk : {4096, 16384}) {
        for (int size = 16384; size < 1 << 24; size *= 4) {
            const double time = 3 + size / 5e4;
            const std::string row =
                formatted("{},{},{:.3f},{:.3f}\n", size, chunk, time, time + 0.1 * size / chunk);
            two += row;
            if (chunk == 4096) one += row;
        }
    }
    EXPECT_EQ(ask("compare", two, "--unit us").json()["attribution"], "per-message");
    EXPECT_THAT(Cli().run("compare - --unit us", one).prose(),
                HasSubstr("may as well be 0.10 \u00b5s a message"));
}

TEST(CompareTable, FindsWhereTheCurvesCross) {
    const auto json =
        ask("compare", "size,a,b\n4K,2.04,3.02\n32K,2.33,3.16\n1M,12.49,8.24\n", "--unit us")
            .json();
    EXPECT_EQ(json["attribution"], "mixed");
    EXPECT_EQ(json["crossovers"][0]["faster_above"], "b");
    EXPECT_NEAR(json["crossovers"][0]["size"], 200e3, 80e3);
}

TEST(CompareTable, ATwoByTwoTellsACostThatNeedsBothFromCostsThatAdd) {
    const std::string header = "size pin on, huge pin on, small pin off, huge pin off, small\n";
    const std::string both =
        "4K 3.00 6.00 3.00 4.00\n64K 4.00 7.00 4.00 5.00\n1M 20.00 23.00 20.00 21.00\n";
    const std::string added =
        "4K 5.00 6.00 3.00 4.00\n64K 6.00 7.00 4.00 5.00\n1M 22.00 23.00 20.00 21.00\n";
    EXPECT_THAT(
        Cli().run("compare - --unit us", header + both).prose(),
        HasSubstr(
            "It needs both `pin on` and `small`: the interaction is a fixed cost of about 2.0"));
    EXPECT_EQ(ask("compare", header + both, "--unit us").json()["a"], "pin off, small");
    EXPECT_THAT(
        Cli().run("compare - --unit us --a 'on, huge' --b 'on, small'", header + added).prose(),
        HasSubstr("No interaction"));
}

TEST(CompareTable, GivesTheFiguresOfTheWorkedCase) {
    const std::string folder = SOURCE_DIR "/../shared/cases/tables/cft-quiet-cost/";
    if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the cases are absent";
    for (const char* file : {"table.md", "table.txt"}) {
        for (const char* picks : {"", "--a 'CFT off, ENABLE' --b 'CFT on, ENABLE'"}) {
            const std::string command =
                formatted("compare {} --unit GB/s {}", shell_quote(folder + file), picks);
            const auto json = Cli().run(command + " --format json").json();
            EXPECT_EQ(json["attribution"], "fixed");
            EXPECT_NEAR(json["fixed_us"]["estimate"], 2.52, 0.005);
            EXPECT_NEAR(json["fixed_us"]["high"], 2.75, 0.01);
            EXPECT_NEAR(json["two_by_two"]["interactions"][0]["fixed_us"]["low"], 2.20, 0.01);
            EXPECT_THAT(Cli().run(command).prose(),
                        HasSubstr("Even with `CFT off`, `ENABLE` is 17-42% slower"));
        }
    }
}

}  // namespace
}  // namespace shmemtune::test
