#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/finding.h"

namespace shmemtune {

struct Point {
    std::int64_t size = 0;  ///< In bytes.
    double value = 0;       ///< As printed, or the mean of the repetitions.
    int repetitions = 1;
    std::vector<double> samples;  ///< Each repetition, where the output has them.
    std::optional<double> stddev;
    std::optional<double> min;
    std::optional<double> max;
};

/// One table of a benchmark: a metric by message size.
struct Curve {
    std::string test;
    std::string metric;  ///< "bandwidth", "latency" or "rate".
    std::string unit;    ///< As printed.
    bool higher_is_better = false;
    /// What tells it from the test's other curves, such as scope, ctas, threads, route and type.
    std::map<std::string, std::string, std::less<>> labels;
    std::vector<Point> points;
    EvidenceRef evidence;
};

/// Where a PE ran, as it says itself. What it does not say is empty.
struct RankPlace {
    int pe = 0;
    std::optional<int> pes;
    std::string host;
    std::string gpu_name;
    std::string bus_id;
    std::string uuid;
};

struct SkippedTest {
    std::string test;
    std::string reason;
};

/// All that one benchmark run printed.
struct BenchmarkOutput {
    std::vector<Curve> curves;  ///< In the order printed.
    std::vector<RankPlace> ranks;
    std::vector<SkippedTest> skipped;
    std::map<std::string, std::string, std::less<>> facts;  ///< Our own benchmark's `fact` lines.
    std::vector<int> finished_pes;                          ///< Those that printed `done`.
    Findings findings;  ///< An error among them means that the numbers cannot be trusted.
};

}  // namespace shmemtune
