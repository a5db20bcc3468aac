#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/finding.h"

namespace shmemtune {

using Labels = std::map<std::string, std::string, std::less<>>;

struct Point {
    std::int64_t size = 0;  ///< In bytes; 0 where the test has no message size.
    double value = 0;       ///< As printed, or the mean of the repetitions.
    int repetitions = 1;
    std::vector<double> samples;  ///< Each repetition, where the output has them.
    std::optional<double> stddev;
    std::optional<double> min;
    std::optional<double> max;
    Labels labels;  ///< What tells it from other rows of its table, apart from its size.
};

/// One table of a benchmark: a metric by message size.
struct Curve {
    std::string test;
    std::string metric;  ///< "bandwidth", "latency" or "rate".
    std::string unit;    ///< As printed.
    bool higher_is_better = false;
    /// What tells it from the test's other curves, such as scope, ctas, threads, route and type.
    Labels labels;
    std::vector<Point> points;
    EvidenceRef evidence;
    bool size_is_threads = false;  ///< As in NVIDIA's device barrier tests.
};

/// Where a PE ran, as it says itself. What it does not say is empty.
struct RankPlace {
    int pe = 0;
    std::optional<int> pes;
    std::string host;
    std::string gpu_name;
    std::string bus_id;
    std::string uuid;
    std::optional<int> local_pe;
    std::optional<int> device;  ///< The CUDA ordinal inside its process.
    EvidenceRef evidence;
};

struct SkippedTest {
    std::string test;
    std::string reason;
};

/// All that one benchmark run printed.
struct BenchmarkOutput {
    std::vector<Curve> curves;     ///< In the order printed.
    std::vector<RankPlace> ranks;  ///< One for each rank line, so a PE number can repeat.
    std::vector<SkippedTest> skipped;
    std::map<std::string, std::string, std::less<>> facts;  ///< Our own benchmark's `fact` lines.
    std::vector<int> finished_pes;                          ///< Those that printed `done`.
    Findings findings;  ///< An error among them means that the numbers cannot be trusted.
};

}  // namespace shmemtune
