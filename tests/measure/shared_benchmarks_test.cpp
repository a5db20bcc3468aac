#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "measure/results/benchmark_output.h"

namespace shmemtune::test {
namespace {

// Real users' pastes, kept beside the repository and not in it.
TEST(SharedCases, BenchmarksAreReadAsExpected) {
    const std::string cases = SOURCE_DIR "/../shared/cases/benchmarks";
    if (!std::filesystem::exists(cases)) GTEST_SKIP() << "the cases are absent";
    for (const auto& entry : std::filesystem::directory_iterator(cases)) {
        SCOPED_TRACE(entry.path());
        const auto expected =
            nlohmann::json::parse(std::ifstream(entry.path() / "case.json"))["expect"];
        std::ifstream file(entry.path() / "output.txt", std::ios::binary);
        const BenchmarkOutput output = read_benchmark_output(file, "output.txt");
        std::vector<nlohmann::json> rows;
        for (const Curve& curve : output.curves) {
            for (const Point& point : curve.points) {
                rows.push_back(
                    {{"size", point.size}, {"value", point.value}, {"unit", curve.unit}});
            }
        }
        ASSERT_EQ(rows.size(), expected["rows"]);
        EXPECT_EQ(rows.front(), expected["first"]);
        EXPECT_EQ(rows.back(), expected["last"]);
        EXPECT_FALSE(has_error(output.findings));
    }
}

}  // namespace
}  // namespace shmemtune::test
