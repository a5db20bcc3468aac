#pragma once

#include <istream>
#include <string>
#include <vector>

#include "model/curve.h"
#include "model/fact.h"

namespace shmemtune {

/// A run that is known only by what it printed.
struct PastedRun {
    BenchmarkOutput output;  ///< Its findings include the fatal errors of NVSHMEM and the launcher.
    Fact<bool> shares_gpu;
};

/// Throws InputError if the text holds no benchmark's output.
PastedRun read_pasted_run(std::istream& input, const std::string& name);

/// Whether any two of these PEs are on one GPU. Unknown where their lines do not tell.
Fact<bool> ranks_share_gpu(const std::vector<RankPlace>& ranks);

}  // namespace shmemtune
