#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "model/fact.h"

namespace shmemtune {

enum class ApiSurface { host, on_stream, device, mixed };
enum class Completion { each, batched };

/// `atomic_add` is the 8-byte add that fetches nothing; `atomic` is any other integer atomic.
enum class Operation { put, get, signal, atomic_add, atomic, float_atomic, collective };
enum class Feature { vmm, registered_buffers, custom_qps, dc_scaling };

constexpr auto names_of(ApiSurface /*unused*/) {
    return std::to_array<std::string_view>({"host", "on-stream", "device", "mixed"});
}
constexpr auto names_of(Completion /*unused*/) {
    return std::to_array<std::string_view>({"each", "batched"});
}
constexpr auto names_of(Operation /*unused*/) {
    return std::to_array<std::string_view>(
        {"put", "get", "signal", "atomic-add", "atomic", "float-atomic", "collective"});
}
constexpr auto names_of(Feature /*unused*/) {
    return std::to_array<std::string_view>(
        {"vmm", "registered-buffers", "custom-qps", "dc-scaling"});
}

/// How a job talks to its remote peers.
struct Workload {
    std::string kernel;
    Fact<ApiSurface> api;
    Fact<std::set<Operation>> operations;
    Fact<std::set<Feature>> features;
    Fact<std::int64_t> typical_bytes;
    Fact<std::int64_t> max_bytes;
    Fact<std::int64_t> ctas;
    Fact<std::int64_t> warps_per_cta;
    Fact<std::int64_t> lanes_per_warp;
    Fact<std::int64_t> peers_per_issuer;
    Fact<std::int64_t> max_queue_pairs;
    Fact<Completion> completion;
    Fact<double> device_share;
    Fact<bool> calls_ibgda;  ///< As DeepEP's kernels do, past NVSHMEM's API.
    Fact<bool> packed;
    Fact<bool> persistent;
    Fact<bool> free_proxy_core;
    bool callers_are_a_bound = false;  ///< That many call only if there is enough work.
    bool is_partly_read = false;       ///< The source has code that the analysis did not see.
    std::vector<std::string> unknowns;

    [[nodiscard]] bool uses(Operation operation) const {
        return operations.known() && operations->contains(operation);
    }
    [[nodiscard]] bool needs(Feature feature) const {
        return features.known() && features->contains(feature);
    }
};

}  // namespace shmemtune
