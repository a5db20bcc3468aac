#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "measure/catalogue/run_spec.h"

/// The tests of the program in benchmark/, and their defaults.
namespace shmemtune {

struct OwnTest {
    std::string_view name;
    std::string_view defaults;
    RunSpec::Needs needs = RunSpec::Needs::pairs;
    bool wants_tma = false;
};

struct Suite {
    std::string_view name;
    std::string_view tests;
    std::string_view settings;  ///< Over each test's defaults.
    std::string_view about;
};

std::span<const OwnTest> own_tests();
std::span<const Suite> suites();

/// A suite or a single test, in one launch. None if there is no such name.
std::optional<RunSpec> own_run(std::string_view name, const Sweep& sweep);

}  // namespace shmemtune
