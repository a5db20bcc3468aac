#pragma once

#include "advice/lint/inspection.h"

/// What the TMA rules know of a donation, and of the route that a call takes.
namespace shmemtune {

/// The start of a donation holds NVSHMEM's barriers: from 1024 bytes in 3.7 to 1152 in 3.9.
inline constexpr std::int64_t least_reserved_bytes = 1024;
inline constexpr std::int64_t most_reserved_bytes = 1152;
/// A block put from global memory is staged with this many threads, and sent by thread 32.
inline constexpr std::int64_t least_staging_threads = 64;
inline constexpr std::size_t staging_sender = 32;

inline constexpr std::string_view group_quiet =
    "have every thread call nvshmemx_quiet_block() (3.9), or __syncthreads() and then "
    "nvshmemx_qp_quiet_block(NVSHMEMX_PE_ALL, NULL, NVSHMEMX_QP_ALL)";

inline std::optional<bool> release_is(const Target& target, int minor) {
    if (!target.nvshmem) return std::nullopt;
    return target.nvshmem->major == 3 && target.nvshmem->minor == minor;
}

inline bool may_use_tma(const Target& target) {
    return target.architecture.value_or(90) >= 90 && target.peers_are_mapped != false;
}

inline std::optional<std::int64_t> donated_bytes(const Inspection& kernel, const Event& give) {
    const auto bytes = kernel.first_value(give, 1).number();
    return bytes ? bytes : argument(give, 1).number;
}

/// None while the donation's size is unknown.
inline std::optional<bool> has_staging_tile(const Inspection& kernel, const Event& give) {
    const auto bytes = donated_bytes(kernel, give);
    return bytes ? std::optional(*bytes > most_reserved_bytes) : std::nullopt;
}

inline Space source_space(const Event& call) {
    return argument(call, api_of(call).source).space;
}

/// A plain copy that no known fact keeps off the TMA route.
inline bool has_tma_shape(const Event& call) {
    if (!calls(call, {ApiOperation::put, ApiOperation::get, ApiOperation::put_signal}))
        return false;
    const ApiFunction& api = api_of(call);
    return api.route == Route::automatic && api.variant != "counted" &&
           call.bytes.value_or(0) % 16 == 0 && !argument(call, api.source).is_misaligned &&
           !argument(call, api.destination).is_misaligned;
}

inline bool is_staged(const Inspection& kernel, const Event& call, const Event& give) {
    return has_tma_shape(call) && has_staging_tile(kernel, give) != false &&
           (calls(call, {ApiOperation::get}) || source_space(call) == Space::global) &&
           (api_of(call).scope != Scope::block ||
            kernel.threads().value_or(least_staging_threads) >= least_staging_threads);
}

/// Whether a collective or a tile call goes wrong in a registered CTA, and why.
struct CollectiveHazard {
    std::optional<bool> applies;
    std::string_view reason;
};

CollectiveHazard hazard_of(const Event& call, const Target& target);

/// That each TMA copy is completed by the thread that issued it.
void check_pending_puts(Inspection& kernel);

}  // namespace shmemtune
