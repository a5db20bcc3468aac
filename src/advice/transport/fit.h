#pragma once

#include <string>
#include <vector>

#include "model/job.h"

namespace shmemtune {

enum class Path { proxy, gpu };

struct FitSignal {
    Path favours;
    std::string text;
    Citations evidence;
};

/// Which way the workload leans. It claims fit, never speed.
struct Fit {
    Path path = Path::proxy;
    std::string summary;
    std::vector<FitSignal> signals;
    std::vector<std::string> unknowns;
};

Fit assess_fit(const Job& job);

}  // namespace shmemtune
