#pragma once

#include "transfer.cuh"

enum class Operation { put, get, put_signal, scalar_put, scalar_get };

/// Every size is a multiple of 4 bytes.
template <Scope scope, Operation operation>
__device__ __forceinline__ void issue(const Transfer& transfer, const Part& part) {
    if constexpr (operation == Operation::put) {
        AT_SCOPE(put32_nbi, part.destination, part.source, part.bytes / 4, transfer.peer);
    } else if constexpr (operation == Operation::get) {
        AT_SCOPE(get32_nbi, part.destination, part.source, part.bytes / 4, transfer.peer);
    } else if constexpr (operation == Operation::put_signal) {
        AT_SCOPE(putmem_signal_nbi, part.destination, part.source, part.bytes,
                 transfer.signals + group_index<scope>(), transfer.signal, NVSHMEM_SIGNAL_SET,
                 transfer.peer);
    } else {
        auto* to = reinterpret_cast<std::uint64_t*>(part.destination);
        const auto* from = reinterpret_cast<const std::uint64_t*>(part.source);
        if constexpr (operation == Operation::scalar_put)
            nvshmem_uint64_p(to, *from, transfer.peer);
        if constexpr (operation == Operation::scalar_get)
            *to = nvshmem_uint64_g(from, transfer.peer);
    }
}

/// Keeps the compiler from merging the iterations' loads and stores.
__device__ __forceinline__ void keep_iteration() {
    asm volatile("" ::: "memory");
}

template <Scope scope, Operation operation>
__global__ void __launch_bounds__(1024) stream_kernel(Transfer transfer, int iterations) {
    Part part(transfer, group_index<scope>());
    for (int i = 0; i < iterations; ++i) {
        if (part.bytes > 0) issue<scope, operation>(transfer, part);
        part.rotate(transfer);
        keep_iteration();
        if (transfer.arrivals != nullptr) meet(transfer.arrivals, i);
    }
    quiet_for_cta();
}

/// One group, which completes each operation before the next. Without rotation the compiler
/// lifts NVSHMEM's address checks out of the loop, as it does in NVIDIA's test.
template <Scope scope, Operation operation, bool rotates>
__global__ void __launch_bounds__(1024) latency_kernel(Transfer transfer, int iterations) {
    Part part(transfer, 0);
    for (int i = 0; i < iterations; ++i) {
        issue<scope, operation>(transfer, part);
        if constexpr (scope != Scope::thread) {
            quiet_for_cta();
        } else if constexpr (operation != Operation::scalar_get) {
            nvshmem_quiet();
        }
        if constexpr (rotates) part.rotate(transfer);
        keep_iteration();
    }
}

using TransferKernel = void (*)(Transfer, int);

inline TransferLaunch launch_of(const Session& session, const Request& request,
                                TransferKernel kernel, const Geometry& geometry,
                                int shared_bytes = 0) {
    auto* arrivals =
        request.number("grid-barrier", 0) ? reinterpret_cast<unsigned*>(session.tally) : nullptr;
    return [=](Transfer transfer, int iterations) {
        transfer.arrivals = arrivals;
        if (arrivals != nullptr) check(cudaMemsetAsync(arrivals, 0, 2 * sizeof *arrivals));
        kernel<<<geometry.ctas, geometry.threads, shared_bytes>>>(transfer, iterations);
    };
}

inline std::string stream_labels(const Request& request, const Geometry& geometry,
                                 const char* route) {
    return geometry.labels() + field("route", route) +
           (request.number("grid-barrier", 0) ? field("barrier", "grid") : "");
}

inline std::size_t largest_size(const Request& request) {
    const auto sizes = request.sizes();
    return sizes.empty() ? 0 : *std::max_element(sizes.begin(), sizes.end());
}

/// The groups divide each message among themselves.
template <Operation operation>
void bandwidth_test(Session& session, const Request& request) {
    reserve(session, request, largest_size(request));
    for (const Geometry& geometry : geometries(session, request)) {
        const TransferKernel kernel = FOR_SCOPE(geometry.scope, stream_kernel, operation);
        if (!runs_at_once(session, request, kernel, geometry, 0)) continue;
        for (const std::size_t size : request.sizes()) {
            const Trial trial{size,
                              size,
                              share_of(size, geometry.groups()),
                              stream_labels(request, geometry, "plain"),
                              Metric::bandwidth(size),
                              operation == Operation::get,
                              operation == Operation::put_signal};
            run_trial(session, request, trial, launch_of(session, request, kernel, geometry));
        }
    }
}

/// Each group sends whole messages of its own.
template <Operation operation>
void rate_test(Session& session, const Request& request) {
    constexpr bool scalar = operation == Operation::scalar_put;
    for (Geometry geometry : geometries(session, request)) {
        TransferKernel kernel = stream_kernel<Scope::thread, operation>;
        if constexpr (scalar) {
            geometry.scope = Scope::thread;
        } else {
            kernel = FOR_SCOPE(geometry.scope, stream_kernel, operation);
        }
        if (!runs_at_once(session, request, kernel, geometry, 0)) continue;
        for (const std::size_t size : scalar ? std::vector<std::size_t>{8} : request.sizes()) {
            const Trial trial{size, size * geometry.groups(), size,
                              stream_labels(request, geometry, "plain"),
                              Metric::rate(geometry.groups())};
            run_trial(session, request, trial, launch_of(session, request, kernel, geometry));
        }
    }
}

template <Operation operation>
void latency_test(Session& session, const Request& request) {
    reserve(session, request, largest_size(request));
    for (const Geometry& geometry : geometries(session, request, true)) {
        const TransferKernel kernel =
            request.number("rotate", 0)
                ? FOR_SCOPE(geometry.scope, latency_kernel, operation, true)
                : FOR_SCOPE(geometry.scope, latency_kernel, operation, false);
        for (const std::size_t size : request.sizes()) {
            const Trial trial{size,
                              size,
                              size,
                              geometry.labels(),
                              Metric::latency(),
                              operation == Operation::get,
                              operation == Operation::put_signal};
            run_trial(session, request, trial, launch_of(session, request, kernel, geometry));
        }
    }
}

template <Operation operation>
void scalar_latency_test(Session& session, const Request& request) {
    const Geometry geometry{Scope::thread, 1, 1};
    const Trial trial{
        8, 8, 8, geometry.labels(), Metric::latency(), operation == Operation::scalar_get};
    run_trial(
        session, request, trial,
        launch_of(session, request, latency_kernel<Scope::thread, operation, true>, geometry));
}

/// CUDA's own copy between the same two buffers, as a yardstick. `pull=1` copies from the peer.
inline void memcpy_test(Session& session, const Request& request) {
    if (!session.mapped) return session.skip(request, "the peer's memory is not mapped");
    reserve(session, request, largest_size(request));
    const bool pulls = request.number("pull", 0) != 0;
    const auto copy = [pulls](const Transfer& transfer, int iterations) {
        void* destination =
            pulls ? transfer.destination : nvshmem_ptr(transfer.destination, transfer.peer);
        const char* ring =
            pulls ? static_cast<const char*>(nvshmem_ptr(transfer.source, transfer.peer))
                  : transfer.source;
        for (int i = 0; i < iterations; ++i) {
            const char* source =
                ring + (transfer.first_slot + i) % transfer.slots * transfer.stride;
            check(cudaMemcpyAsync(destination, source, transfer.bytes, cudaMemcpyDeviceToDevice));
        }
    };
    for (const std::size_t size : request.sizes()) {
        const Trial trial{
            size, size, size, field("route", "cudaMemcpyAsync"), Metric::bandwidth(size), pulls};
        run_trial(session, request, trial, copy);
    }
}
