#pragma once

#include "session.cuh"

/// How many threads make one call together.
enum class Scope { thread, warp, block };

struct Geometry {
    Scope scope;
    int ctas;
    int threads;

    std::size_t groups() const {
        return std::size_t(ctas) * (scope == Scope::thread ? threads
                                    : scope == Scope::warp ? threads / 32
                                                           : 1);
    }

    std::string labels() const {
        const char* name = scope == Scope::thread ? "thread"
                           : scope == Scope::warp ? "warp"
                                                  : "block";
        return field("scope", name) + field("ctas", ctas) + field("threads", threads);
    }
};

/// Every combination that the request lists. `one_caller` gives a single group of each scope.
inline std::vector<Geometry> geometries(const Session& session, const Request& request,
                                        bool one_caller = false) {
    std::vector<Geometry> all;
    for (const std::string& name : request.list("scopes", "block")) {
        const Scope scope = name == "thread" ? Scope::thread
                            : name == "warp" ? Scope::warp
                                             : Scope::block;
        if (one_caller && scope != Scope::block) {
            all.push_back({scope, 1, scope == Scope::warp ? 32 : 1});
            continue;
        }
        for (const std::string& ctas :
             one_caller ? std::vector<std::string>{"1"} : request.list("ctas", "1")) {
            const int multiple =
                ctas.find("sm") == std::string::npos ? 1 : session.gpu.multiProcessorCount;
            for (const std::string& threads : request.list("threads", "256")) {
                all.push_back({scope, std::stoi(ctas) * multiple, std::stoi(threads)});
            }
        }
    }
    return all;
}

/// CTAs that ran in waves would each repeat a share small enough to stay in the cache.
template <typename Kernel>
bool runs_at_once(const Session& session, const Request& request, Kernel kernel,
                  const Geometry& geometry, int shared_bytes) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    int for_each_sm = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&for_each_sm, kernel, geometry.threads,
                                                        shared_bytes));
    const int most = for_each_sm * session.gpu.multiProcessorCount;
    if (geometry.ctas <= most) return true;
    session.skip(request, std::to_string(geometry.ctas) + " CTAs of " +
                              std::to_string(geometry.threads) +
                              " threads cannot run at once; the GPU holds " + std::to_string(most));
    return false;
}

template <Scope scope>
__device__ __forceinline__ std::size_t group_index() {
    if (scope == Scope::block) return blockIdx.x;
    const std::size_t thread = std::size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    return scope == Scope::warp ? thread / 32 : thread;
}

/// Calls NVSHMEM's function of this name at the scope that is in force.
#define AT_SCOPE(name, ...)                          \
    do {                                             \
        if constexpr (scope == Scope::thread) {      \
            nvshmem_##name(__VA_ARGS__);             \
        } else if constexpr (scope == Scope::warp) { \
            nvshmemx_##name##_warp(__VA_ARGS__);     \
        } else {                                     \
            nvshmemx_##name##_block(__VA_ARGS__);    \
        }                                            \
    } while (false)

/// The instance of a kernel template for a scope that is known only at run time.
#define FOR_SCOPE(value, kernel, ...)                                \
    ((value) == Scope::thread ? kernel<Scope::thread, ##__VA_ARGS__> \
     : (value) == Scope::warp ? kernel<Scope::warp, ##__VA_ARGS__>   \
                              : kernel<Scope::block, ##__VA_ARGS__>)

/// Completes what any thread of an unregistered CTA has issued.
__device__ __forceinline__ void quiet_for_cta() {
    __syncthreads();
    if (threadIdx.x == 0) nvshmem_quiet();
    __syncthreads();
}
