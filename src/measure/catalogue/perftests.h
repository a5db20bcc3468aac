#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/catalogue/run_spec.h"

/// NVIDIA's perftests, by their own names.
namespace shmemtune {

struct PerftestRequest {
    std::string root;     ///< The folder that holds device/ and host/. Empty if none is known.
    std::string variant;  ///< Empty, "all", or the number of a line of the test's `.args`.
    CommandLine extra_arguments;
};

/// The explicit folder, else bin/perftest under the prefix, NVSHMEM_PREFIX or NVSHMEM_HOME.
std::string perftest_root(const std::optional<std::string>& folder,
                          const std::optional<std::string>& prefix, const Variables& environment);

/// The tests, then the presets.
std::vector<std::string_view> perftest_names();

/// The runs of a test or a preset; none if there is no such name. A test that is not installed
/// has its `missing` set. Throws UserError where the user must choose a variant.
std::vector<RunSpec> perftest_runs(std::string_view name, const PerftestRequest& request,
                                   const Sweep& sweep);

/// The shortest run that starts NVSHMEM.
RunSpec perftest_probe(const PerftestRequest& request);

}  // namespace shmemtune
