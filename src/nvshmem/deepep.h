#pragma once

#include <array>
#include <string_view>

#include "nvshmem/variables.h"

/// What DeepEP's NVSHMEM buffer does, read from its `Buffer.__init__` and `Buffer::sync`.
namespace shmemtune::deepep {

/// The normal kernels put GPU i of every node into world i, so each process is local PE 0.
/// The low-latency kernels put all ranks into one world.
inline constexpr int worlds_in_normal_mode = 8;

inline constexpr int default_qps_per_rank = 24;

/// It assigns these before NVSHMEM starts, so an export has no effect. A config file has.
inline constexpr auto overwritten = std::to_array<std::string_view>(
    {variable::disable_p2p, variable::enable_ibgda, variable::ibgda_rc_count, "NVSHMEM_MAX_TEAMS",
     "NVSHMEM_DISABLE_NVLS", "NVSHMEM_CUMEM_GRANULARITY", variable::disable_mnnvl});

}  // namespace shmemtune::deepep
