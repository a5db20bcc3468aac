#pragma once

#include "geometry.cuh"
#include "pattern.cuh"

// The tests in which one PE's kernel waits for another's. None registers for TMA: some of
// NVSHMEM's collectives are unsafe under it.

/// The iterations that all PEs agree on without timing anything.
inline int agreed_iterations(const Session& session, const Request& request, std::size_t bytes) {
    if (session.takes_turns) return request.number("iterations", 2);
    return request.number("iterations", static_cast<int>(std::clamp<std::size_t>(
                                            (std::size_t{32} << 20) / bytes, 10, 500)));
}

inline bool can_time_waits(const Session& session, const Request& request) {
    if (!session.takes_turns || request.number("force-waits", 0)) return true;
    session.skip(
        request,
        "the PEs take turns on one GPU, so a wait on the device would time the GPU's scheduler");
    return false;
}

/// `reset` clears what the warm-up delivered.
inline void time_together(Session& session, const Request& request, const std::string& labels,
                          std::size_t size, const Launch& launch,
                          const std::function<void()>& reset,
                          const std::function<unsigned long long()>& count_wrong_values) {
    const int iterations = agreed_iterations(session, request, std::max<std::size_t>(size, 1));
    session.barrier();
    launch(1);
    session.barrier();
    reset();
    const Timing timing = session.time(request, launch, iterations, [&] { session.barrier(); });
    session.barrier();
    session.expect_right(request, count_wrong_values(), size, labels);
    if (session.pe == 0)
        print_point(request, labels + (session.takes_turns ? field("waits", "forced") : ""), size,
                    Metric::latency(), timing);
}

template <Scope scope>
__device__ __forceinline__ void sync_group() {
    if constexpr (scope != Scope::thread) __syncthreads();
}

template <Scope scope>
__global__ void __launch_bounds__(1024)
    ping_pong_kernel(char* destination, const char* source, std::size_t bytes,
                     std::uint64_t* signal, std::uint64_t first, int peer, bool serves,
                     int iterations) {
    for (std::uint64_t round = first; round < first + iterations; ++round) {
        for (const bool turn : {serves, !serves}) {
            if (turn) {
                AT_SCOPE(putmem_signal_nbi, destination, source, bytes, signal, round,
                         NVSHMEM_SIGNAL_SET, peer);
            } else if (threadIdx.x == 0) {
                nvshmem_signal_wait_until(signal, NVSHMEM_CMP_GE, round);
            }
            sync_group<scope>();
        }
    }
    quiet_for_cta();
}

/// The whole round trip, not half of it.
inline void ping_pong_test(Session& session, const Request& request) {
    if (!can_time_waits(session, request)) return;
    auto* signal = reinterpret_cast<std::uint64_t*>(session.signals.at_least(8));
    check(cudaMemsetAsync(signal, 0, 8));
    std::uint64_t round = 1;
    for (const Geometry& geometry : geometries(session, request, true)) {
        const auto kernel = FOR_SCOPE(geometry.scope, ping_pong_kernel);
        for (const std::size_t size : request.sizes()) {
            char* source = session.source.at_least(size);
            char* destination = session.destination.at_least(size + guard_bytes);
            fill(source, size, size, ++session.epoch);
            const Launch launch = [&](int iterations) {
                kernel<<<1, geometry.threads>>>(destination, source, size, signal, round,
                                                session.peer, session.sends, iterations);
                round += iterations;
            };
            time_together(
                session, request, geometry.labels(), size, launch,
                [&] { check(cudaMemsetAsync(destination, 0, size + guard_bytes)); },
                [&] { return wrong_bytes(session, destination, size, session.epoch); });
        }
    }
}

enum class Collective { barrier, alltoall, allreduce };

/// One CTA, which is always resident, so it needs no collective launch.
template <Scope scope, Collective collective>
__global__ void __launch_bounds__(1024)
    collective_kernel(int* destination, const int* source, std::size_t count, int iterations) {
    for (int i = 0; i < iterations; ++i) {
        if constexpr (collective == Collective::barrier) {
            AT_SCOPE(barrier, NVSHMEM_TEAM_WORLD);
        } else if constexpr (collective == Collective::alltoall) {
            AT_SCOPE(int_alltoall, NVSHMEM_TEAM_WORLD, destination, source, count);
        } else {
            AT_SCOPE(int_sum_reduce, NVSHMEM_TEAM_WORLD, destination, source, count);
        }
    }
}

inline int value_of(int pe, std::size_t index) {
    return static_cast<int>((index * 31 + pe * 7 + 1) % 1000) + 1;
}

inline unsigned long long wrong_results(const Session& session, Collective collective,
                                        const int* results, std::size_t count, std::size_t length) {
    std::vector<int> found(length);
    check(cudaMemcpy(found.data(), results, length * sizeof(int), cudaMemcpyDeviceToHost));
    unsigned long long wrong = 0;
    for (std::size_t i = 0; i < length; ++i) {
        int expected = collective == Collective::alltoall
                           ? value_of(static_cast<int>(i / count), session.pe * count + i % count)
                           : 0;
        for (int pe = 0; collective == Collective::allreduce && pe < session.pes; ++pe)
            expected += value_of(pe, i);
        wrong += found[i] != expected;
    }
    return wrong;
}

/// The size is what one PE sends to each other, or the length of the sum, in whole ints.
template <Collective collective>
void collective_test(Session& session, const Request& request) {
    if (!can_time_waits(session, request)) return;
    for (const Geometry& geometry : geometries(session, request, true)) {
        const auto kernel = FOR_SCOPE(geometry.scope, collective_kernel, collective);
        for (const std::size_t size :
             collective == Collective::barrier ? std::vector<std::size_t>{0} : request.sizes()) {
            const std::size_t count = (size + 3) / 4;
            const std::size_t length =
                count * (collective == Collective::alltoall ? session.pes : 1);
            auto* source = reinterpret_cast<int*>(session.source.at_least(length * 4 + 4));
            auto* destination =
                reinterpret_cast<int*>(session.destination.at_least(length * 4 + 4));
            std::vector<int> values;
            for (std::size_t i = 0; i < length; ++i) values.push_back(value_of(session.pe, i));
            check(cudaMemcpy(source, values.data(), length * 4, cudaMemcpyHostToDevice));
            time_together(
                session, request, geometry.labels() + field("pes", session.pes), count * 4,
                [&](int iterations) {
                    kernel<<<1, geometry.threads>>>(destination, source, count, iterations);
                },
                [&] { check(cudaMemsetAsync(destination, 0, length * 4)); },
                [&] { return wrong_results(session, collective, destination, count, length); });
        }
    }
}
