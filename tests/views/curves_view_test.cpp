#include "views/curves_view.h"

#include <gmock/gmock.h>

#include "report/printers.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Curve bandwidth(Labels labels, double peak) {
    return {"put_bw", "bandwidth",       "GB/s",
            true,     std::move(labels), {{4, 1}, {4096, peak}, {1 << 20, peak - 1}}};
}

Document document_of(const std::vector<Curve>& curves) {
    Document document;
    add_curves(document, 2, curves);
    return document;
}

std::vector<Table> tables_of(const std::vector<Curve>& curves) {
    std::vector<Table> tables;
    for (const Document document = document_of(curves); const Block& block : document.blocks()) {
        if (const auto* table = std::get_if<Table>(&block)) tables.push_back(*table);
    }
    return tables;
}

TEST(CurvesView, ColumnsAreTitledByTheLabelsThatDiffer) {
    Curve tma = bandwidth({{"ctas", "4"}, {"route", "tma"}}, 20);
    tma.points = {{.size = 4096, .value = 20, .repetitions = 3, .stddev = 1}};
    const auto tables = tables_of({bandwidth({{"ctas", "4"}, {"route", "plain"}}, 10), tma});
    ASSERT_EQ(tables.size(), 1);
    EXPECT_THAT(tables[0].header, ElementsAre("size (B)", "route=plain", "route=tma"));
    EXPECT_THAT(tables[0].rows, ElementsAre(ElementsAre("4", "1.000", ""),
                                            ElementsAre("4K", "10.00", "20.00 ±5.0%"),
                                            ElementsAre("1M", "9.000", "")));
}

TEST(CurvesView, TwinsAndRepeatedSizesGetColumnsOfTheirOwn) {
    Curve twice = bandwidth({}, 10);
    twice.points.push_back({4, 2});
    EXPECT_THAT(tables_of({twice, bandwidth({}, 10)}).at(0).header,
                ElementsAre("size (B)", "table=1", "table=2", "table=3"));
}

TEST(CurvesView, ManyCurvesFitThePageAndOnlyTheBestAreCharted) {
    std::vector<Curve> curves{bandwidth({{"ctas", "1"}, {"route", "tma"}}, 3)};
    for (int ctas = 1; ctas < 20; ++ctas) {
        curves.push_back(
            bandwidth({{"ctas", std::to_string(ctas)}, {"route", "plain"}}, 10 + ctas));
    }
    std::size_t columns = 0;
    for (const Table& table : tables_of(curves)) columns += table.header.size() - 1;
    EXPECT_EQ(columns, 20);
    const std::string text = print_text(document_of(curves), false);
    for (const std::string_view line : split(text, '\n')) EXPECT_LE(line.size(), 100) << line;
    EXPECT_THAT(text, HasSubstr("best 6 of 20 curves"));
    EXPECT_THAT(text, HasSubstr("* ctas=19 route=plain    o ctas=1 route=tma"));
}

TEST(CurvesView, SettingsWithNoSizeAreRanked) {
    const Curve sweep{
        "sweep", "bandwidth",
        "GB/s",  true,
        {},      {{.value = 1, .labels = {{"sms", "8"}}}, {.value = 2, .labels = {{"sms", "24"}}}}};
    EXPECT_THAT(tables_of({sweep}).at(0).rows,
                ElementsAre(ElementsAre("sms=24", "2.000"), ElementsAre("sms=8", "1.000")));
}

TEST(CurvesView, TheHeadlineHasTheBestCurveOfEachRoute) {
    const Table table = headline_table(
        {bandwidth({{"ctas", "4"}, {"route", "plain"}}, 10),
         bandwidth({{"ctas", "8"}, {"route", "plain"}}, 30),
         bandwidth({{"ctas", "4"}, {"route", "tma"}}, 20),
         {"put_latency", "latency", "us", false, {{"scope", "warp"}}, {{4, 3}, {8, 1}}},
         {"put_latency", "latency", "us", false, {{"scope", "thread"}}, {{4, 2}, {8, 9}}}});
    EXPECT_THAT(
        table.rows,
        ElementsAre(
            ElementsAre("put_bw (plain)", "peak 30.00 GB/s at 4K", "29.00 GB/s at 1M", "ctas=8"),
            ElementsAre("put_bw (tma)", "peak 20.00 GB/s at 4K", "19.00 GB/s at 1M", "ctas=4"),
            ElementsAre("put_latency", "2.000 us at 4 B", "", "scope=thread")));
}

TEST(CurvesView, TextStaysTextInCsv) {
    const Curve curve{
        "=1+1", "latency", "us", false, {{"note", "a,\"b\""}}, {{4, 1.5, 2, {1, 2}, 0.5, 1, 2}}};
    EXPECT_EQ(curves_csv({"run"}, {{{" @x"}, {curve}}}),
              "run,test,metric,unit,labels,size,value,stddev,min,max,repetitions,samples\n"
              "' @x,'=1+1,latency,us,\"note=a,\"\"b\"\"\",4,1.5,0.5,1,2,2,1 2\n");
}

TEST(CurvesView, NextStepsCanBePasted) {
    Document document;
    add_next_steps(document, "my run");
    const std::string text = print_text(document, false);
    EXPECT_THAT(text, HasSubstr("`shmemtune transport 'my run'`"));
    EXPECT_THAT(text, HasSubstr("`shmemtune nics 'my run'`"));
    EXPECT_THAT(text, HasSubstr("`shmemtune bench tma`"));
}

}  // namespace
}  // namespace shmemtune::test
