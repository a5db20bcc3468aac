#pragma once

#include <optional>

namespace shmemtune::tune {

/// What a whole run may spend, over all of its sittings. Neither limit need be stated.
struct Budget {
    std::optional<int> launches;
    std::optional<double> seconds;  ///< Builds and checks count too.
};

}  // namespace shmemtune::tune
