#pragma once

#include <cuda_runtime.h>
#include <nvshmem.h>
#include <nvshmemx.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "host_barrier.h"
#include "request.h"

#define NVSHMEM_AT_LEAST(major, minor) \
    (NVSHMEM_VENDOR_MAJOR_VERSION * 100 + NVSHMEM_VENDOR_MINOR_VERSION >= (major) * 100 + (minor))

inline void check(cudaError_t status) {
    if (status != cudaSuccess)
        throw std::runtime_error(std::string("CUDA error: ") + cudaGetErrorString(status));
}

/// One write for each line, so that the ranks' lines do not mix.
inline void say(const std::string& line) {
    std::fputs(("shmemtune-bench " + line + "\n").c_str(), stdout);
    std::fflush(stdout);
}

template <typename T>
std::string field(const char* key, const T& value) {
    std::ostringstream text;
    text << ' ' << key << '=' << value;
    return text.str();
}

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
    return (value + step - 1) / step * step;
}

/// Grows on demand. Every PE must ask for the same sizes in the same order.
class SymmetricBuffer {
public:
    char* at_least(std::size_t bytes) {
        if (bytes <= size_) return data_;
        release();
        data_ = static_cast<char*>(nvshmem_align(4096, size_ = bytes));
        if (data_ == nullptr)
            throw std::runtime_error("the symmetric heap has no room for " + std::to_string(bytes) +
                                     " bytes");
        return data_;
    }

    void release() {
        if (data_ != nullptr) nvshmem_free(data_);
        data_ = nullptr;
    }

private:
    char* data_ = nullptr;
    std::size_t size_ = 0;
};

/// Starts one kernel of this many iterations on the default stream.
using Launch = std::function<void(int iterations)>;

struct Timing {
    int iterations = 0;
    std::vector<double> seconds;  ///< Of one iteration, for each repetition.
};

/// What the tests share. The first half of the PEs send, each to its own in the second half.
struct Session {
    int pe = 0;
    int pes = 0;
    int peer = 0;
    bool sends = false;
    bool mapped = false;       ///< Every sender reaches its peer by loads and stores.
    bool takes_turns = false;  ///< PEs share a GPU, which runs one at a time.
    bool failed = false;
    bool one_node = false;
    HostBarrier host_barrier;  ///< Open where the PEs take turns.
    cudaDeviceProp gpu{};
    SymmetricBuffer source;
    SymmetricBuffer destination;
    SymmetricBuffer signals;
    unsigned long long* tally = nullptr;  ///< Device memory for kernels to count in.
    unsigned epoch = 0;  ///< New data for each point, so that old data cannot pass.
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;

    void barrier() const {
        check(cudaDeviceSynchronize());
        if (host_barrier.is_open()) host_barrier.wait();
        // Every kernel ends with a quiet, so on one node nothing is left to complete.
        if (!host_barrier.is_open() || !one_node) nvshmem_barrier_all();
    }

    /// Before each repetition, so that several pairs load their links at the same time.
    void line_up() const {
        if (pes > 2) barrier();
    }

    /// A receiver's part in that.
    void wait_out(const Request& request) const {
        for (int left = request.number("repetitions", 3); left > 0; --left) line_up();
    }

    /// What the kernels of `work` add to the tally.
    unsigned long long count(const std::function<void()>& work) const {
        check(cudaMemsetAsync(tally, 0, sizeof *tally));
        work();
        check(cudaGetLastError());
        unsigned long long total = 0;
        check(cudaMemcpy(&total, tally, sizeof total, cudaMemcpyDeviceToHost));
        return total;
    }

    double seconds_of(const Launch& launch, int iterations) const {
        check(cudaEventRecord(start));
        launch(iterations);
        check(cudaGetLastError());
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, start, stop));
        return milliseconds / 1e3;
    }

    /// Warms up, and finds the iterations that make the cost of a launch vanish.
    int calibrate(const Request& request, const Launch& launch) const {
        constexpr double target_seconds = 1.5e-3;
        const int least = request.number("least-iterations", 3);
        constexpr int most = 1 << 16;
        seconds_of(launch, 1);
        if (const int fixed = request.number("iterations", 0)) return fixed;
        for (int iterations = 1;; iterations *= 8) {
            const double seconds = seconds_of(launch, iterations);
            if (seconds < target_seconds / 10 && iterations < most) continue;
            return static_cast<int>(
                std::clamp<double>(std::ceil(iterations * target_seconds / seconds), least, most));
        }
    }

    Timing time(
        const Request& request, const Launch& launch, int iterations,
        const std::function<void()>& before_each = [] {}) const {
        Timing timing{iterations, {}};
        for (int left = request.number("repetitions", 3); left > 0; --left) {
            before_each();
            timing.seconds.push_back(seconds_of(launch, iterations) / iterations);
        }
        return timing;
    }

    void skip(const Request& request, const std::string& reason) const {
        if (pe == 0) say("skip" + field("test", request.test) + field("reason", reason));
    }

    void fail(const Request& request, const std::string& reason) {
        failed = true;
        say("error" + field("test", request.test) +
            field("reason", "PE " + std::to_string(pe) + " " + reason));
    }

    void expect_right(const Request& request, unsigned long long wrong, std::size_t size,
                      const std::string& labels) {
        if (wrong > 0)
            fail(request, "found " + std::to_string(wrong) + " wrong values at " +
                              std::to_string(size) + " bytes," + labels);
    }
};

struct Metric {
    const char* name;
    const char* unit;
    double work;  ///< Of one iteration, in the unit's own terms. 0 for a time.

    static Metric bandwidth(std::size_t bytes) { return {"bandwidth", "GB/s", bytes / 1e9}; }
    static Metric rate(std::size_t operations) { return {"rate", "Mop/s", operations / 1e6}; }
    static Metric latency() { return {"latency", "us", 0}; }
};

inline int points_printed = 0;

inline void print_point(const Request& request, const std::string& labels, std::size_t size,
                        const Metric& metric, const Timing& timing) {
    ++points_printed;
    std::ostringstream samples;
    for (const double seconds : timing.seconds) {
        samples << (samples.tellp() > 0 ? "," : "")
                << (metric.work > 0 ? metric.work / seconds : seconds * 1e6);
    }
    say("point" + field("test", request.test) + labels + field("size", size) +
        field("metric", metric.name) + field("unit", metric.unit) +
        field("iterations", timing.iterations) + field("samples", samples.str()));
}
