#pragma once

#include <cstdint>
#include <string>

#include "support/names.h"

namespace shmemtune {

/// What nvshmemx_ask_smem takes, in the order of its enumerators; and all that a CTA can have.
enum class Donation { recommended, minimum, barriers_only, all };

constexpr auto names_of(Donation /*unused*/) {
    return std::to_array<std::string_view>({"recommended", "minimum", "barriers-only", "all"});
}

/// Not for `all`.
constexpr std::string_view enumerator_of(Donation donation) {
    constexpr std::string_view names[] = {"NVSHMEMX_SMEM_RECOMMENDED", "NVSHMEMX_SMEM_MINIMUM",
                                          "NVSHMEMX_SMEM_BARRIERS_ONLY"};
    return names[static_cast<std::size_t>(donation)];
}

/// The most in any release: the barriers take 1024 bytes in 3.7, 1136 in 3.8 and 1152 in 3.9.
constexpr std::int64_t bytes_of(Donation donation) {
    constexpr std::int64_t bytes[] = {65536, 32768, 1152, 232448};
    return bytes[static_cast<std::size_t>(donation)];
}

}  // namespace shmemtune
