#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "model/version.h"
#include "support/process.h"

namespace shmemtune {

inline constexpr auto benchmark_name = "shmemtune-benchmark";

/// What the benchmark is built with.
struct Toolchain {
    std::string nvcc;
    std::string nvcc_version;  ///< All that `nvcc --version` prints.
    std::string prefix;
    std::string include_folder;
    std::string library_folder;
    std::optional<Version> nvshmem;
    /// put, get or put_signal, for a quicker build with only its bandwidth tests. Empty for all.
    std::string only_operation;
};

/// What is at a prefix, whether or not the benchmark can be built with it.
std::optional<Toolchain> nvshmem_at(const std::string& prefix);

/// Each throws UserError, which says how to install what is missing.
Toolchain find_nvshmem(const std::optional<std::string>& prefix, const Variables& environment,
                       CommandRunner& runner);
void find_nvcc(Toolchain& toolchain, const Variables& environment, CommandRunner& runner);

/// The text of the installation's nvshmem_build_options.h. Empty if it has none.
std::string build_options_of(const std::string& prefix);

/// Writes the sources, and a build.sh that takes the include folder, the library folder, the
/// architecture and nvcc.
void write_benchmark_sources(const std::string& folder);

/// Where the benchmark for this toolchain is kept. Any change to the headers, the device library,
/// the compiler, the architecture or our own sources gives another place.
std::string cached_benchmark(const Toolchain& toolchain, const std::string& architecture,
                             const Variables& environment);

/// By the program that `cached_benchmark` names.
using BenchmarkBuilds = std::map<std::string, Toolchain>;

/// A few side by side. Throws UserError with the compiler's first errors; those that were built
/// stay.
void build_benchmarks(const BenchmarkBuilds& builds, const std::string& architecture,
                      const Variables& environment, const std::function<void()>& tick);

}  // namespace shmemtune
