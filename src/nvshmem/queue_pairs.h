#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "nvshmem/effective_settings.h"

namespace shmemtune {

/// The queue pairs that one PE opens on each of its NICs.
struct QueuePairs {
    std::string formula;                ///< In T, the PEs of the world.
    std::optional<std::int64_t> count;  ///< None where T is unknown.
};

/// `host` serves IBGDA's host-side calls. None for a transport that NVSHMEM does not count.
std::optional<QueuePairs> count_queue_pairs(Transport transport, Transport host,
                                            std::optional<int> pes,
                                            const EffectiveSettings& settings);

}  // namespace shmemtune
