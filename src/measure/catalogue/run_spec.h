#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/launch/launcher.h"

namespace shmemtune {

inline constexpr int repetitions = 3;

/// What the user's flags change in every test. Empty keeps a test's own default.
struct Sweep {
    std::vector<std::int64_t> sizes;
    std::vector<std::string> scopes;
    std::vector<std::string> ctas;  ///< Numbers, or multiples of the SM count such as "2sm".
    std::vector<int> threads;
    std::vector<int> gpus;
    std::optional<int> iterations;
    bool rotate = false;
    bool grid_barrier = false;
    bool force_waits = false;
};

/// One thing to measure at each placement.
struct RunSpec {
    enum class Needs { two_pes, pairs, any_pes, stated_pes };

    std::string name;
    ProgramKind kind = ProgramKind::own_benchmark;
    std::string program;  ///< Empty for our own benchmark, which is built later.
    CommandLine arguments;
    std::vector<std::string> tests;  ///< Each must have a curve, or a reason to be skipped.
    int processes = 1;               ///< More than one where the program cannot repeat itself.
    Needs needs = Needs::pairs;
    bool wants_tma = false;
    std::string missing;  ///< Why it cannot run, if it cannot.
};

}  // namespace shmemtune
