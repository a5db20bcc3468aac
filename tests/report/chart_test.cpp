#include "report/chart.h"

#include <gmock/gmock.h>

#include <cmath>

#include "helpers/property.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

Chart chart_of(std::vector<Chart::Series> series) {
    return {"put", {"size", "B"}, {"bandwidth", "GB/s"}, std::move(series), true};
}

TEST(Chart, PutsEachSeriesInItsPlaceWithItsMark) {
    const auto lines = draw_chart(
        chart_of({{"plain", {{4096, 1}, {1 << 20, 4}}}, {"tma", {{4096, 1}, {1 << 20, 8}}}}));
    ASSERT_EQ(lines.size(), 22);
    EXPECT_EQ(lines[0], "put: bandwidth (GB/s)");
    EXPECT_THAT(lines[1], testing::AllOf(StartsWith("8.00 |"), EndsWith(" o")));
    EXPECT_THAT(lines[9], testing::AllOf(StartsWith("4.00 |"), EndsWith(" *")));
    EXPECT_THAT(lines[15], EndsWith("|="));
    EXPECT_THAT(trim(lines[19]), testing::AllOf(StartsWith("4K "), EndsWith(" 1M")));
    EXPECT_EQ(lines[21], "* plain    o tma    = several");
}

TEST(Chart, AWideRangeGetsALogScale) {
    const auto lines = draw_chart(chart_of({{"", {{1, 0.01}, {2, 1}, {4, 100}}}}));
    EXPECT_THAT(lines[0], HasSubstr("log scale"));
    EXPECT_THAT(lines[9], testing::AllOf(HasSubstr("1.00 |"), EndsWith("*")));
}

TEST(Chart, IsLeftOutWhenNothingCanBeShown) {
    EXPECT_THAT(draw_chart(chart_of({{"a", {{0, 1}, {4, NAN}}}})), testing::IsEmpty());
}

TEST(Chart, AlwaysFitsThePage) {
    expect_property(200, [] {
        Chart chart = chart_of({});
        chart.log_x = pick(0, 1);
        chart.title.assign(pick(0, 150), 't');
        for (int count = pick(1, 10); count > 0; --count) {
            auto& series = chart.series.emplace_back(std::string(pick(0, 120), 'n'));
            for (int points = pick(1, 4); points > 0; --points) {
                series.points.push_back({std::exp2(pick(0, 60)) + pick(0, 1),
                                         pick(-1, 9) * std::pow(10, pick(-30, 30))});
            }
        }
        const auto lines = draw_chart(chart);
        RC_ASSERT(std::ranges::max(lines, {}, &std::string::size).size() <= 100U);
    });
}

TEST(Chart, LabelsAreShortAndSizesExact) {
    EXPECT_EQ(size_label(4096), "4K");
    EXPECT_EQ(size_label(1536 << 10), "1536K");
    EXPECT_EQ(size_label(1025), "1025");
    EXPECT_EQ(number_label(0.000342), "0.0003420");
    EXPECT_EQ(number_label(48.278759), "48.28");
    EXPECT_EQ(number_label(1186936.1), "1186936");
}

}  // namespace
}  // namespace shmemtune::test
