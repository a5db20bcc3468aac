#pragma once

#include "geometry.cuh"
#include "pattern.cuh"

/// What every iteration of a kernel moves.
struct Transfer {
    char* destination;
    const char* source;
    std::size_t bytes;
    std::size_t share;  ///< Of one group. The last share is shorter, and later groups have none.
    int peer;
    /// A source has `slots` copies of the data, `stride` bytes apart, and each iteration takes the
    /// next.
    std::size_t stride;
    std::size_t slots;
    std::size_t first_slot;
    std::uint64_t* signals;
    std::uint64_t signal;
    unsigned* arrivals;  ///< Null unless the CTAs meet after each iteration.
};

/// One group's part of a transfer.
struct Part {
    char* destination;
    const char* source;
    std::size_t bytes;

    __device__ Part(const Transfer& transfer, std::size_t group) {
        const std::size_t offset = min(group * transfer.share, transfer.bytes);
        destination = transfer.destination + offset;
        source = transfer.source + offset + transfer.first_slot * transfer.stride;
        bytes = min(transfer.share, transfer.bytes - offset);
    }

    __device__ void rotate(const Transfer& transfer) {
        const std::size_t span = transfer.slots * transfer.stride;
        source += transfer.stride;
        if (source >= transfer.source + span) source -= span;
    }
};

/// One point of a curve.
struct Trial {
    std::size_t size;   ///< As reported.
    std::size_t bytes;  ///< Moved by one iteration.
    std::size_t share;
    std::string labels;
    Metric metric;
    bool gets = false;
    bool signals = false;
    std::size_t tile = 0;  ///< Of a direct put.
};

/// Shares are whole 16-byte units, so that each keeps the buffer's alignment.
inline std::size_t share_of(std::size_t bytes, std::size_t groups) {
    const std::size_t even = (bytes + groups - 1) / groups;
    return round_up(even, even >= 1024 ? 128 : 16);
}

using TransferLaunch = std::function<void(const Transfer&, int iterations)>;

/// An odd number of pages, so that the slots spread over the cache's sets and the memory channels.
inline std::size_t stride_for(std::size_t bytes) {
    return (round_up(bytes, 4096) / 4096 | 1) * 4096;
}

inline std::size_t source_bytes(const Session& session, const Request& request, std::size_t bytes) {
    const std::size_t past_cache =
        request.number("rotate", 0) ? std::size_t(session.gpu.l2CacheSize) * 4 : 1;
    return round_up(past_cache, stride_for(bytes));
}

/// Saves growing the heap at every size.
inline void reserve(Session& session, const Request& request, std::size_t bytes) {
    session.source.at_least(source_bytes(session, request, bytes));
    session.destination.at_least(bytes + guard_bytes);
}

inline Transfer prepare(Session& session, const Request& request, const Trial& trial) {
    const std::size_t span = source_bytes(session, request, trial.bytes);
    const std::size_t stride = stride_for(trial.bytes);
    const std::size_t groups = (trial.bytes + trial.share - 1) / trial.share;
    char* source = session.source.at_least(span);
    char* destination = session.destination.at_least(trial.bytes + guard_bytes);
    auto* signals =
        reinterpret_cast<std::uint64_t*>(session.signals.at_least(trial.signals ? groups * 8 : 8));
    return {destination,   source, trial.bytes, trial.share, session.peer, stride,
            span / stride, 0,      signals,     0,           nullptr};
}

/// Times one point on the senders, and checks at the receivers what the timed kernels moved.
inline void run_trial(Session& session, const Request& request, const Trial& trial,
                      const TransferLaunch& launch_transfer) {
    Transfer transfer = prepare(session, request, trial);
    const unsigned epoch = session.epoch += 2;
    const bool receives = session.sends == trial.gets;
    const bool rotates = request.number("rotate", 0) != 0;
    const auto refill = [&](unsigned with) {
        fill(const_cast<char*>(transfer.source), transfer.slots * transfer.stride, transfer.stride,
             with);
    };
    const auto clear = [&] {
        check(cudaMemsetAsync(transfer.destination, 0, trial.bytes + guard_bytes));
    };
    receives ? clear() : refill(trial.gets ? epoch : epoch - 1);
    session.barrier();

    Timing timing;
    if (session.sends) {
        const Launch launch = [&](int iterations) {
            launch_transfer(transfer, iterations);
            transfer.first_slot = (transfer.first_slot + iterations) % transfer.slots;
        };
        const int iterations = session.calibrate(request, launch);
        // What the warm-up delivered must not pass the check.
        trial.gets ? clear() : refill(epoch);
        transfer.signal = epoch;
        // Writing the whole source leaves only its end in the cache, and the timing starts at its
        // start.
        timing = session.time(request, launch, iterations, [&] {
            if (rotates && !trial.gets) {
                refill(epoch);
                transfer.first_slot = 0;
            }
            session.line_up();
        });
    } else {
        session.wait_out(request);
    }
    session.barrier();

    if (receives) {
        auto wrong =
            wrong_bytes(session, transfer.destination, trial.bytes, epoch, trial.share, trial.tile);
        if (trial.signals)
            wrong += wrong_words(session, transfer.signals,
                                 (trial.bytes + trial.share - 1) / trial.share, epoch);
        session.expect_right(request, wrong, trial.size, trial.labels);
    }
    const std::string labels = trial.labels + (rotates ? field("source", "rotating") : "") +
                               (session.pes > 2 ? field("pe", session.pe) : "");
    if (session.sends) print_point(request, labels, trial.size, trial.metric, timing);
}

/// The barrier that NVIDIA's bandwidth tests have in every iteration.
__device__ inline void meet(unsigned* arrivals, int iteration) {
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        const unsigned everyone = gridDim.x * (iteration + 1);
        volatile unsigned* rounds = arrivals + 1;
        if (atomicAdd(arrivals, 1) + 1 == everyone) *rounds = iteration + 1;
        while (*rounds <= static_cast<unsigned>(iteration)) {
        }
    }
    __syncthreads();
}
