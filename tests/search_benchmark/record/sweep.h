// Times every configuration of a kernel once, in random order, and prints a line for each.
#pragma once

#include <functional>
#include <numeric>
#include <random>
#include <string>

#include "../../../examples/tma/timing.h"

struct Axis {
    const char* name;
    std::vector<int> values;
    std::vector<std::string> labels = {};  // If the values only stand for names.
};

using Values = std::vector<int>;

// `launch` leaves a CUDA error for a configuration that cannot run. `wrong` counts the wrong
// results of the last launch.
inline void sweep(const std::string& prefix, const std::vector<Axis>& axes,
                  const std::function<void(const Values&)>& launch,
                  const std::function<unsigned()>& wrong) {
    constexpr int timed_launches = 2;
    size_t count = 1;
    for (const Axis& axis : axes) count *= axis.values.size();
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::random_device());
    cudaEvent_t start, stop;
    CUDA_CHECK(cudaEventCreate(&start));
    CUDA_CHECK(cudaEventCreate(&stop));
    for (size_t rest : order) {
        std::string line = prefix;
        Values values;
        for (const Axis& axis : axes) {
            const size_t level = rest % axis.values.size();
            rest /= axis.values.size();
            values.push_back(axis.values[level]);
            line += std::string(" ") + axis.name + "=" +
                    (axis.labels.empty() ? std::to_string(values.back()) : axis.labels[level]);
        }
        launch(values);
        if (cudaGetLastError() != cudaSuccess) {
            std::printf("%s us=failed\n", line.c_str());
            continue;
        }
        CUDA_CHECK(cudaEventRecord(start));
        for (int i = 0; i < timed_launches; ++i) launch(values);
        CUDA_CHECK(cudaEventRecord(stop));
        CUDA_CHECK(cudaEventSynchronize(stop));
        float milliseconds = 0;
        CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
        require(wrong() == 0, (line + " gave wrong results").c_str());
        std::printf("%s us=%.2f\n", line.c_str(), milliseconds * 1000 / timed_launches);
    }
}

// Calls `use` with the one of the constants that equals `value`.
template <int... constants, typename Use>
void with_constant(int value, Use use) {
    ((value == constants ? use(std::integral_constant<int, constants>()) : void()), ...);
}

static __global__ void count_and_clear(float* result, const float* expected, size_t count,
                                       unsigned* wrong) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        if (__float_as_int(result[i]) != __float_as_int(expected[i])) atomicAdd(wrong, 1);
        result[i] = 0;
    }
}

inline unsigned wrong_values(float* result, const float* expected, size_t count) {
    static unsigned* counter = nullptr;
    if (counter == nullptr) CUDA_CHECK(cudaMalloc(&counter, sizeof *counter));
    CUDA_CHECK(cudaMemset(counter, 0, sizeof *counter));
    count_and_clear<<<1024, 512>>>(result, expected, count, counter);
    unsigned wrong = 0;
    CUDA_CHECK(cudaMemcpy(&wrong, counter, sizeof wrong, cudaMemcpyDeviceToHost));
    return wrong;
}

// Small whole numbers, whose sums are exact in any order.
inline float* random_floats(size_t count) {
    std::vector<float> host(count);
    std::minstd_rand random(count);
    for (float& value : host) value = static_cast<float>(random() % 8);
    float* device = nullptr;
    CUDA_CHECK(cudaMalloc(&device, count * sizeof(float)));
    CUDA_CHECK(cudaMemcpy(device, host.data(), count * sizeof(float), cudaMemcpyHostToDevice));
    return device;
}
