// 32 CTAs put 256 MiB to the other PE. `bulk_put 1` starts one word into the buffers, which TMA
// cannot do.
#include "two_pes.h"

constexpr int ctas = 32;
constexpr int threads = 256;
constexpr size_t words = (256 << 20) / sizeof(int);

__global__ void bulk_put(int* destination, const int* source, size_t share, int peer) {
    const size_t first = blockIdx.x * share;
    nvshmemx_int_put_nbi_block(destination + first, source + first, share, peer);
    nvshmem_quiet();
}

int main(int argc, char** argv) {
    const size_t offset = argc > 1 ? std::atoi(argv[1]) : 0;
    start_pes();
    int* source = static_cast<int*>(nvshmem_calloc(words + offset, sizeof(int))) + offset;
    int* destination = static_cast<int*>(nvshmem_calloc(words + offset, sizeof(int))) + offset;
    fill(source, words);

    time_on_pe_0(words * sizeof(int), [&] {
        bulk_put<<<ctas, threads>>>(destination, source, words / ctas, 1);
        CUDA_CHECK(cudaGetLastError());
    });
    return stop_pes(arrived(destination, words));
}
