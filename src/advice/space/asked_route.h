#pragma once

#include "model/job.h"
#include "nvshmem/settings/catalogue.h"
#include "nvshmem/variables.h"
#include "support/environment.h"

namespace shmemtune::tune {

inline constexpr std::array route_variables{variable::remote_transport, variable::enable_ibgda,
                                            variable::enable_gdaki};

/// The transports that a launch's settings ask for.
struct AskedRoute {
    Transport host = Transport::ibrc;  ///< Never one that is GPU-initiated.
    bool ibgda = false;
    bool gdaki = false;

    bool operator==(const AskedRoute&) const = default;

    /// The one that carries the kernels' calls.
    [[nodiscard]] Transport transport() const;
    [[nodiscard]] Plugins loaded() const;

    /// GDAKI beside IBGDA, or without gpunetio.
    [[nodiscard]] bool is_fatal() const { return gdaki && (ibgda || host != Transport::gpunetio); }

    /// By --require and --avoid.
    [[nodiscard]] bool is_allowed(const Job& job) const;
};

AskedRoute route_asked_by(const Variables& settings);

}  // namespace shmemtune::tune
