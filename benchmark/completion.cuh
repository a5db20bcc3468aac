#pragma once

#include "tma.cuh"

enum class Completion { quiet, fence, flush };

/// Who calls it. `none` is the baseline, and `group` the block-scope form of the call.
enum class Callers { none, one_thread, one_per_warp, all_threads, group };

template <Completion completion>
__device__ __forceinline__ void complete(Callers callers) {
    const bool calls = callers == Callers::all_threads ||
                       (callers == Callers::one_thread && threadIdx.x == 0) ||
                       (callers == Callers::one_per_warp && threadIdx.x % 32 == 0);
    if (calls && completion == Completion::quiet) nvshmem_quiet();
    if (calls && completion == Completion::fence) nvshmem_fence();
#if NVSHMEM_AT_LEAST(3, 7)
    if (calls && completion == Completion::flush) nvshmemx_flush();
    if (callers == Callers::group && completion == Completion::flush) nvshmemx_flush_block();
#endif
#if NVSHMEM_AT_LEAST(3, 9)
    if (callers == Callers::group && completion == Completion::quiet) nvshmemx_quiet_block();
    if (callers == Callers::group && completion == Completion::fence) nvshmemx_fence_block();
#endif
}

/// The put blocks, so that no TMA copy is pending and any choice of callers is correct.
template <Completion completion>
__device__ __forceinline__ void put_and_complete(const Transfer& transfer, int iterations,
                                                 Callers callers) {
    Part part(transfer, blockIdx.x);
    for (int i = 0; i < iterations; ++i) {
        nvshmemx_putmem_block(part.destination, part.source, part.bytes, transfer.peer);
        __syncthreads();
        complete<completion>(callers);
        __syncthreads();
        part.rotate(transfer);
    }
}

template <Completion completion>
__global__ void __launch_bounds__(1024)
    completion_kernel(Transfer transfer, int iterations, Callers callers, int donation) {
#if NVSHMEM_AT_LEAST(3, 7)
    if (donation > 0) {
        const Registration registration(donation);
        return put_and_complete<completion>(transfer, iterations, callers);
    }
#endif
    put_and_complete<completion>(transfer, iterations, callers);
    quiet_for_cta();
}

template <Completion completion>
void sweep_callers(Session& session, const Request& request, const Geometry& geometry,
                   const std::vector<std::size_t>& sizes, int donation) {
    static const char* const names[] = {"none", "one-thread", "one-per-warp", "all-threads",
                                        "group"};
    const bool has_group_form = NVSHMEM_AT_LEAST(3, 9) || completion == Completion::flush;
    if (!runs_at_once(session, request, completion_kernel<completion>, geometry, donation)) return;
    for (int callers = 0; callers < (has_group_form ? 5 : 4); ++callers) {
        const TransferLaunch launch = [&](const Transfer& transfer, int iterations) {
            completion_kernel<completion><<<geometry.ctas, geometry.threads, donation>>>(
                transfer, iterations, Callers(callers), donation);
        };
        const std::string labels = geometry.labels() +
                                   field("route", donation > 0 ? "staged" : "plain") +
                                   field("callers", names[callers]);
        for (const std::size_t size : sizes) {
            const Trial trial{size, size * geometry.ctas, size, labels, Metric::latency()};
            if (donation == 0) run_trial(session, request, trial, launch);
#if NVSHMEM_AT_LEAST(3, 7)
            if (donation > 0)
                run_on_route(session, request, staged_route<Operation::put>(), geometry, trial,
                             launch);
#endif
        }
    }
}

/// The time of a block put and one completion, without and with TMA registration.
template <Completion completion>
void completion_test(Session& session, const Request& request) {
    if (completion == Completion::flush && !NVSHMEM_AT_LEAST(3, 7))
        return session.skip(request, "flush needs NVSHMEM 3.7.0 or later");
    const std::string obstacle = obstacle_to_tma(session);
    if (!obstacle.empty()) session.skip(request, "the registered half: " + obstacle);
    for (Geometry geometry : geometries(session, request)) {
        geometry.scope = Scope::block;
        sweep_callers<completion>(session, request, geometry, request.sizes(), 0);
#if NVSHMEM_AT_LEAST(3, 7)
        const TmaRoute route = staged_route<Operation::put>();
        if (obstacle.empty() && suits_tma(session, request, route, geometry)) {
            sweep_callers<completion>(session, request, geometry, sizes_for_tma(session, request),
                                      route.shared_bytes);
        }
#endif
    }
}
