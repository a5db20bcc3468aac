#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "support/names.h"

namespace shmemtune {

/// The threads that make one call together. `stream` and `host` are calls made by the CPU.
enum class Scope { thread, warp, warpgroup, block, stream, host };

enum class ApiOperation {
    put,
    get,
    put_signal,
    scalar_put,
    scalar_get,
    strided_put,
    strided_get,
    signal,
    atomic,
    wait,
    test,
    fence,
    quiet,
    flush,
    barrier,
    sync,
    collective,
    tile_put,
    tile_get,
    tile_collective,
    give_smem,
    release_smem,
    ask_smem,
    region_start,
    region_stop,
    pointer,
    query,
    allocate,
    launch,
    other,
};

/// What a 3.9 route template demands. `ibgda` marks DeepEP's own calls.
enum class Route { automatic, loads_and_stores, tma, network, ibgda };

constexpr auto names_of(Scope /*unused*/) {
    return std::to_array<std::string_view>(
        {"thread", "warp", "warpgroup", "block", "stream", "host"});
}
constexpr auto names_of(ApiOperation /*unused*/) {
    return std::to_array<std::string_view>(
        {"put",         "get",          "put-signal", "scalar-put",   "scalar-get",
         "strided-put", "strided-get",  "signal",     "atomic",       "wait",
         "test",        "fence",        "quiet",      "flush",        "barrier",
         "sync",        "collective",   "tile-put",   "tile-get",     "tile-collective",
         "give-smem",   "release-smem", "ask-smem",   "region-start", "region-stop",
         "pointer",     "query",        "allocate",   "launch",       "other"});
}
constexpr auto names_of(Route /*unused*/) {
    return std::to_array<std::string_view>(
        {"automatic", "loads-and-stores", "tma", "network", "ibgda"});
}

/// What a function of NVSHMEM does, as its name tells.
struct ApiFunction {
    std::string name;  ///< In full, such as nvshmemx_int_put_nbi_block or nvshmemx::tile_put.
    ApiOperation operation = ApiOperation::other;
    Scope scope = Scope::thread;
    Route route = Route::automatic;
    bool nonblocking = false;
    std::string type;               ///< "int", "mem", "32"; empty if it has none.
    std::string variant;            ///< Such as "fetch_add", "sum_reduce" or "my_pe".
    std::size_t element_bytes = 0;  ///< 0 if it moves no data.
    bool fetches = false;

    /// The positions of its arguments. `count` is in elements.
    std::optional<std::size_t> destination;
    std::optional<std::size_t> source;
    std::optional<std::size_t> count;
    std::optional<std::size_t> signal_address;
    std::optional<std::size_t> peer;
};

}  // namespace shmemtune
