#pragma once

#include "advice/tma/refusals.h"

namespace shmemtune::tma {

/// How a call moves its data once the CTA is registered.
enum class Path { staged, direct, shared_get, demanded, regular };

constexpr auto names_of(Path /*unused*/) {
    return std::to_array<std::string_view>(
        {"staged", "direct", "get-to-shared", "explicit", "regular"});
}

/// A put, get or put-with-signal, under the launches that give it one path and size.
struct CallRoute {
    ApiFunction api;
    SourcePlace place;
    Path path = Path::regular;
    std::string reason;  ///< Why it takes the regular path.
    std::optional<std::int64_t> bytes;
    std::string bytes_text;
    bool is_aligned = false;  ///< Both addresses are proven to be.
    std::string issuers;
    std::optional<std::int64_t> callers_per_cta;
};

std::vector<CallRoute> route_calls(std::span<const KernelProfile> profiles);

}  // namespace shmemtune::tma
