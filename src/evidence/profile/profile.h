#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/job.h"
#include "model/version.h"

namespace shmemtune {

/// A `--profile` file: the workload, and facts of the job that flags can also state.
struct Profile {
    Workload workload;
    Fact<Version> nvshmem_version;
    Fact<std::string> prefix;
    Fact<std::int64_t> pes;
    Fact<std::int64_t> local_pes;
    Fact<Fabric> fabric;
    Fact<Goal> goal;
};

/// Throws InputError, with the line, for bad TOML, an unknown key or a bad value.
Profile parse_profile(std::string_view text, const std::string& file);

}  // namespace shmemtune
