#pragma once

#include <array>
#include <set>

#include "advice/kernel/profile.h"

namespace shmemtune::symbolic {

using Dimensions = std::array<std::optional<std::int64_t>, 3>;

std::optional<std::int64_t> volume_of(const Dimensions& dimensions);

/// The numbers that a kernel starts with, from one launch site and the user's assumptions.
class Launch {
public:
    /// `site` may be null.
    Launch(const Kernel& kernel, const LaunchSite* site, const Assumptions& assumptions);

    std::optional<std::int64_t> assumed(std::string_view name);
    [[nodiscard]] bool is_like(const Launch& other) const;

    Dimensions grid;
    Dimensions block;
    std::size_t threads = 0;  ///< In a block, at most.
    std::optional<std::int64_t> shared_bytes;
    std::map<std::size_t, std::int64_t> arguments;  ///< By variable.
    std::set<std::string> assumptions_used;

private:
    std::optional<std::int64_t> number_of(const HostValue& value);

    const Assumptions* assumptions_;
};

}  // namespace shmemtune::symbolic
