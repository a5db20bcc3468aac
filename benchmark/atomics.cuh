#pragma once

#include "geometry.cuh"
#include "pattern.cuh"

enum class Atomic { add, fetch_add, compare_swap };

/// Each thread raises a counter of its own by one in every iteration, from `first`.
template <Atomic atomic>
__global__ void __launch_bounds__(1024)
    atomic_kernel(std::uint64_t* counters, std::uint64_t first, int peer, int iterations,
                  bool complete_each) {
    std::uint64_t* counter = counters + group_index<Scope::thread>();
    std::uint64_t value = first;
    for (int i = 0; i < iterations; ++i) {
        if constexpr (atomic == Atomic::add) {
            nvshmem_uint64_atomic_add(counter, 1, peer);
            if (complete_each) nvshmem_quiet();
        } else if constexpr (atomic == Atomic::fetch_add) {
            // The next addend depends on this result, so that the calls cannot overlap.
            const std::uint64_t expected = first + i;
            value = nvshmem_uint64_atomic_fetch_add(counter, 1 + value - expected, peer) + 1;
        } else {
            value = nvshmem_uint64_atomic_compare_swap(counter, value, value + 1, peer) + 1;
        }
    }
    quiet_for_cta();
}

template <Atomic atomic>
void run_atomic(Session& session, const Request& request, const Geometry& geometry,
                const char* name, bool latency) {
    if (!runs_at_once(session, request, atomic_kernel<atomic>, geometry, 0)) return;
    const std::size_t count = geometry.groups();
    auto* counters =
        reinterpret_cast<std::uint64_t*>(session.destination.at_least((count + 1) * 8));
    check(cudaMemsetAsync(counters, 0, (count + 1) * 8));
    session.barrier();

    const std::string labels =
        geometry.labels() + field("op", name) + (session.pes > 2 ? field("pe", session.pe) : "");
    std::uint64_t issued = 0;
    if (session.sends) {
        const Launch launch = [&](int iterations) {
            atomic_kernel<atomic><<<geometry.ctas, geometry.threads>>>(
                counters, issued, session.peer, iterations, latency);
            issued += iterations;
        };
        const Timing timing = session.time(request, launch, session.calibrate(request, launch),
                                           [&] { session.line_up(); });
        print_point(request, labels, 8, latency ? Metric::latency() : Metric::rate(count), timing);
        tell_peer<<<1, 1>>>(counters + count, issued, session.peer);
    } else {
        session.wait_out(request);
    }
    session.barrier();
    if (session.sends) return;
    check(cudaMemcpy(&issued, counters + count, sizeof issued, cudaMemcpyDeviceToHost));
    session.expect_right(
        request, issued == 0 ? count : wrong_words(session, counters, count, issued), 8, labels);
}

template <bool latency, bool fetches>
void atomic_test(Session& session, const Request& request) {
    for (Geometry geometry :
         latency ? std::vector<Geometry>{{Scope::thread, 1, 1}} : geometries(session, request)) {
        geometry.scope = Scope::thread;
        if (!fetches) {
            run_atomic<Atomic::add>(session, request, geometry, "add", latency);
            continue;
        }
        run_atomic<Atomic::fetch_add>(session, request, geometry, "fetch-add", latency);
        run_atomic<Atomic::compare_swap>(session, request, geometry, "compare-swap", latency);
    }
}
