#include <gmock/gmock.h>

#include <cmath>

#include "measure/results/benchmark_output.h"

namespace shmemtune::test {
namespace {

using testing::ElementsAre;

Curve latency(const std::string& scope, std::vector<Point> points) {
    return {"put", "latency", "us", false, {{"scope", scope}}, std::move(points)};
}

TEST(MergeRepetitions, GivesEachProcessOneSample) {
    const auto curves =
        merge_repetitions({{latency("warp", {{8, 1}})},
                           {latency("warp", {{4, 7}, {8, 2}})},
                           {latency("block", {{8, 9}}), latency("warp", {{8, 6}})}});
    ASSERT_EQ(curves.size(), 2);
    ASSERT_EQ(curves[0].points.size(), 2);
    EXPECT_EQ(curves[0].points[0].repetitions, 1);
    EXPECT_EQ(curves[0].points[0].stddev, std::nullopt);
    const Point& point = curves[0].points[1];
    EXPECT_THAT(point.samples, ElementsAre(1, 2, 6));
    EXPECT_DOUBLE_EQ(point.value, 3);
    EXPECT_DOUBLE_EQ(point.stddev.value(), std::sqrt(7));
    EXPECT_EQ(point.repetitions, 3);
}

}  // namespace
}  // namespace shmemtune::test
