#pragma once

#include "rma.cuh"

/// Empty where TMA can run.
inline std::string obstacle_to_tma(const Session& session) {
    if (!NVSHMEM_AT_LEAST(3, 7)) return "TMA needs NVSHMEM 3.7.0 or later";
    if (session.gpu.major < 9) return "TMA needs a GPU of compute capability 9.0 or later";
    if (!session.mapped)
        return "TMA serves only peers whose memory is mapped, not those behind a NIC";
    const char* policy = first_variable({"NVSHMEM_TMA_POLICY"});
    if (policy == nullptr || strcasecmp(policy, "DISABLE") == 0)
        return "NVSHMEM_TMA_POLICY leaves TMA off";
    return "";
}

#if NVSHMEM_AT_LEAST(3, 7)

extern __shared__ __align__(128) char shared_memory[];

/// Holds the donation for as long as it lives. Every thread of the CTA must have one.
struct Registration {
    __device__ explicit Registration(int bytes) {
        nvshmemx_give_smem(shared_memory, bytes);
        __syncthreads();
    }

    /// A thread's quiet waits only for the copies that it issued, so every thread calls it.
    __device__ ~Registration() {
        __syncthreads();
        nvshmem_quiet();
        __syncthreads();
        nvshmemx_release_smem();
        __syncthreads();
    }
};

/// Only block scope: a CTA may have one staged caller at a time.
template <Operation operation>
__global__ void __launch_bounds__(1024) staged_kernel(Transfer transfer, int iterations) {
    Part part(transfer, blockIdx.x);
    const Registration registration(nvshmemx_ask_smem(NVSHMEMX_SMEM_RECOMMENDED));
    for (int i = 0; i < iterations; ++i) {
        if (part.bytes > 0) issue<Scope::block, operation>(transfer, part);
        part.rotate(transfer);
        if (transfer.arrivals != nullptr) meet(transfer.arrivals, i);
    }
}

/// Counts the CTAs whose data did not pass through their donation. The donation is cleared
/// before it is given and read after it is released, and the data has no zero byte.
template <Operation operation>
__global__ void __launch_bounds__(1024)
    count_unstaged(Transfer transfer, unsigned long long* unstaged) {
    const int bytes = nvshmemx_ask_smem(NVSHMEMX_SMEM_RECOMMENDED);
    const Part part(transfer, blockIdx.x);
    if (part.bytes == 0) return;
    for (int i = threadIdx.x; i < bytes; i += blockDim.x) shared_memory[i] = 0;
    asm volatile("" ::: "memory");
    __syncthreads();
    {
        const Registration registration(bytes);
        issue<Scope::block, operation>(transfer, part);
    }
    bool touched = false;
    for (int i = nvshmemx_ask_smem(NVSHMEMX_SMEM_BARRIERS_ONLY) + threadIdx.x; i < bytes;
         i += blockDim.x)
        touched |= shared_memory[i] != 0;
    if (!__syncthreads_or(touched) && threadIdx.x == 0) atomicAdd(unstaged, 1ULL);
}

#ifndef ONLY_OPERATION

constexpr int direct_tile_bytes = 32 << 10;

__host__ __device__ inline int direct_tile_offset() {
    return (nvshmemx_ask_smem(NVSHMEMX_SMEM_BARRIERS_ONLY) + 127) / 128 * 128;
}

/// Each CTA sends its share from one tile of its own, which lies past the donation.
__global__ void __launch_bounds__(1024) direct_kernel(Transfer transfer, int iterations) {
    const Part part(transfer, blockIdx.x);
    char* tile = shared_memory + direct_tile_offset();
    for (int i = threadIdx.x * 16; i < direct_tile_bytes && i < part.bytes; i += blockDim.x * 16) {
        *reinterpret_cast<int4*>(tile + i) = *reinterpret_cast<const int4*>(part.source + i);
    }
#if __CUDA_ARCH__ >= 900
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
    const Registration registration(nvshmemx_ask_smem(NVSHMEMX_SMEM_BARRIERS_ONLY));
    for (int i = 0; i < iterations; ++i) {
        for (std::size_t sent = 0; sent < part.bytes; sent += direct_tile_bytes) {
            nvshmemx_putmem_nbi_block(part.destination + sent, tile,
                                      min(part.bytes - sent, std::size_t{direct_tile_bytes}),
                                      transfer.peer);
        }
        if (transfer.arrivals != nullptr) meet(transfer.arrivals, i);
    }
}

/// A direct put leaves no trace, so this asks NVSHMEM whether it passes the gates.
__global__ void __launch_bounds__(1024)
    count_indirect(Transfer transfer, unsigned long long* indirect) {
    const Part part(transfer, blockIdx.x);
    if (part.bytes == 0) return;
    const Registration registration(nvshmemx_ask_smem(NVSHMEMX_SMEM_BARRIERS_ONLY));
#if NVSHMEM_AT_LEAST(3, 9)
    const bool direct =
        nvshmemx_rma_capability<nvshmemx::addressing::Pointer, nvshmemx::transport_policy::TMA,
                                nvshmemx::threadgroup::block>(
            part.destination, shared_memory + direct_tile_offset(),
            min(part.bytes, std::size_t{direct_tile_bytes}), transfer.peer) == 0;
#elif defined(__CUDA_ARCH__)
    const bool direct = nvshmemi_tma_smem_registered();
#else
    const bool direct = false;  // The host pass does not see NVSHMEM's internals.
#endif
    if (!direct && threadIdx.x == 0) atomicAdd(indirect, 1ULL);
}

#endif

struct TmaRoute {
    const char* name;
    const char* proof;
    TransferKernel kernel;
    void (*count_others)(Transfer, unsigned long long*);
    int shared_bytes;
    bool gets;
    std::size_t tile;
    bool signals = false;
};

template <Operation operation>
TmaRoute staged_route() {
    return {"staged",
            "canary",
            staged_kernel<operation>,
            count_unstaged<operation>,
            nvshmemx_ask_smem(NVSHMEMX_SMEM_RECOMMENDED),
            operation == Operation::get,
            0,
            operation == Operation::put_signal};
}

#ifndef ONLY_OPERATION
inline TmaRoute direct_route() {
    return {"direct",
            "gates",
            direct_kernel,
            count_indirect,
            direct_tile_offset() + direct_tile_bytes,
            false,
            direct_tile_bytes};
}
#endif

/// Runs the trial, and fails it unless every CTA takes the route. The proof is not timed.
inline void run_on_route(Session& session, const Request& request, const TmaRoute& route,
                         const Geometry& geometry, const Trial& trial,
                         const TransferLaunch& launch) {
    check(cudaFuncSetAttribute(route.count_others, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               route.shared_bytes));
    bool proven = false;
    run_trial(session, request, trial, [&](const Transfer& transfer, int iterations) {
        if (!std::exchange(proven, true)) {
            const auto others = session.count([&] {
                route.count_others<<<geometry.ctas, geometry.threads, route.shared_bytes>>>(
                    transfer, session.tally);
            });
            if (others > 0)
                session.fail(request, "saw " + std::to_string(others) +
                                          " CTAs miss the TMA route at " +
                                          std::to_string(trial.size) + " bytes," + trial.labels);
        }
        launch(transfer, iterations);
    });
}

inline bool suits_tma(const Session& session, const Request& request, const TmaRoute& route,
                      const Geometry& geometry) {
    if (geometry.scope == Scope::block && (geometry.threads >= 64 || route.tile > 0)) return true;
    session.skip(
        request,
        "TMA is measured at block scope, with at least 64 threads where it stages, not at" +
            geometry.labels());
    return false;
}

inline std::vector<std::size_t> sizes_for_tma(const Session& session, const Request& request) {
    std::vector<std::size_t> sizes = request.sizes();
    const auto rest =
        std::remove_if(sizes.begin(), sizes.end(), [](std::size_t size) { return size % 16 != 0; });
    if (rest != sizes.end())
        session.skip(request, "sizes that are not multiples of 16 bytes never take the TMA route");
    sizes.erase(rest, sizes.end());
    return sizes;
}

inline void route_test(Session& session, const Request& request, const TmaRoute& route) {
    reserve(session, request, largest_size(request));
    const auto sizes = sizes_for_tma(session, request);
    for (const Geometry& geometry : geometries(session, request)) {
        if (!suits_tma(session, request, route, geometry) ||
            !runs_at_once(session, request, route.kernel, geometry, route.shared_bytes))
            continue;
        for (const std::size_t size : sizes) {
            const Trial trial{
                size,
                size,
                share_of(size, geometry.ctas),
                stream_labels(request, geometry, route.name) + field("proof", route.proof),
                Metric::bandwidth(size),
                route.gets,
                route.signals,
                route.tile};
            run_on_route(session, request, route, geometry, trial,
                         launch_of(session, request, route.kernel, geometry, route.shared_bytes));
        }
    }
}

#endif

inline bool can_use_tma(const Session& session, const Request& request) {
    const std::string obstacle = obstacle_to_tma(session);
    if (!obstacle.empty()) session.skip(request, obstacle);
    return obstacle.empty();
}

template <Operation operation>
void staged_test(Session& session, const Request& request) {
    if (!can_use_tma(session, request)) return;
#if NVSHMEM_AT_LEAST(3, 7)
    route_test(session, request, staged_route<operation>());
#endif
}

#ifndef ONLY_OPERATION
inline void direct_test(Session& session, const Request& request) {
    if (!can_use_tma(session, request)) return;
#if NVSHMEM_AT_LEAST(3, 7)
    route_test(session, request, direct_route());
#endif
}
#endif
