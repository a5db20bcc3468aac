#pragma once

#include "advice/tma/flow.h"

namespace shmemtune::tma {

/// A place that was right while copies were loads and stores, and is not once they go by TMA.
struct Hazard {
    enum class Need {
        quiet,        ///< `at` relies on the put's data having arrived.
        flush,        ///< `at` relies on the put's source, or NVSHMEM's tile, being free.
        barrier,      ///< The issuer has drained at `drain`, but `at` does not wait for it.
        proxy_fence,  ///< `at` writes the shared source of the put.
    };

    Need need;
    const Event* put;
    const Event* at;
    Group group;  ///< The threads that may take the put for done.
    const Event* drain = nullptr;
};

std::optional<Hazard> first_hazard(const Flow& flow);

/// Whether a CTA barrier at this event could wait for a thread that itself waits for what follows.
bool barrier_may_deadlock(const Flow& flow, const Event& event);

}  // namespace shmemtune::tma
