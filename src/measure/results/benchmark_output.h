#pragma once

#include <istream>
#include <string>
#include <vector>

#include "model/curve.h"

namespace shmemtune {

/// Reads the output of NVIDIA's perftests, of DeepEP's tests and of our own benchmark. Text that
/// holds none gives an empty result. docs/report.md lists the layouts and the findings.
BenchmarkOutput read_benchmark_output(std::istream& input, const std::string& name);

/// One result from several processes of one test. Each process gives a point one sample: its
/// value there. The curves of a single process are returned as they are.
std::vector<Curve> merge_repetitions(const std::vector<std::vector<Curve>>& runs);

}  // namespace shmemtune
