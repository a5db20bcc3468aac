// One CTA puts 4 KiB to the other PE and waits for it, a hundred times.
#include "two_pes.h"

constexpr int threads = 128;
constexpr int rounds = 100;
constexpr size_t words = 4096 / sizeof(int);

__global__ void small_put(int* destination, const int* source, int peer) {
    for (int round = 0; round < rounds; ++round) {
        nvshmemx_int_put_nbi_block(destination, source, words, peer);
        nvshmem_quiet();
        __syncthreads();
    }
}

int main() {
    start_pes();
    int* source = static_cast<int*>(nvshmem_calloc(words, sizeof(int)));
    int* destination = static_cast<int*>(nvshmem_calloc(words, sizeof(int)));
    fill(source, words);

    time_on_pe_0(rounds * words * sizeof(int), [&] {
        small_put<<<1, threads>>>(destination, source, 1);
        CUDA_CHECK(cudaGetLastError());
    });
    return stop_pes(arrived(destination, words));
}
