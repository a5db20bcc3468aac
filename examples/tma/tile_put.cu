// Each CTA computes a tile in shared memory, copies it to a global buffer, and puts it from there.
#include "two_pes.h"

constexpr int ctas = 2048;
constexpr int threads = 256;
constexpr int tile_words = 4096;
constexpr size_t words = size_t{ctas} * tile_words;

__global__ void tile_put(int* destination, int* out, const int* in, int peer) {
    __shared__ __align__(16) int tile[tile_words];
    const size_t off = static_cast<size_t>(blockIdx.x) * tile_words;
    for (int i = threadIdx.x; i < tile_words; i += blockDim.x) tile[i] = 3 * in[off + i];
    __syncthreads();

    for (int i = threadIdx.x; i < tile_words; i += blockDim.x) out[off + i] = tile[i];
    __syncthreads();
    nvshmemx_int_put_nbi_block(destination + off, out + off, tile_words, peer);
    nvshmem_quiet();
}

int main() {
    start_pes();
    int* in = static_cast<int*>(nvshmem_calloc(words, sizeof(int)));
    int* out = static_cast<int*>(nvshmem_calloc(words, sizeof(int)));
    int* destination = static_cast<int*>(nvshmem_calloc(words, sizeof(int)));
    fill(in, words);

    time_on_pe_0(words * sizeof(int), [&] {
        tile_put<<<ctas, threads>>>(destination, out, in, 1);
        CUDA_CHECK(cudaGetLastError());
    });
    return stop_pes(arrived(destination, words, 3));
}
