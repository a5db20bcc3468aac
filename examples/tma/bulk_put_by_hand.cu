// bulk_put.cu, patched for TMA by hand. Each CTA has an SM to itself, so it donates all of that
// SM's shared memory: larger tiles are faster.
#include "two_pes.h"

constexpr int ctas = 32;
constexpr int threads = 256;
constexpr size_t words = (256 << 20) / sizeof(int);

__global__ void bulk_put(int* destination, const int* source, size_t share, int peer,
                         int donation_bytes) {
    extern __shared__ __align__(128) char donation[];
    nvshmemx_give_smem(donation, donation_bytes);
    __syncthreads();
    const size_t first = blockIdx.x * share;
    nvshmemx_int_put_nbi_block(destination + first, source + first, share, peer);
    nvshmem_quiet();
    __syncthreads();
    nvshmemx_release_smem();
}

int main(int argc, char** argv) {
    const size_t offset = argc > 1 ? std::atoi(argv[1]) : 0;
    start_pes();
    int* source = static_cast<int*>(nvshmem_calloc(words + offset, sizeof(int))) + offset;
    int* destination = static_cast<int*>(nvshmem_calloc(words + offset, sizeof(int))) + offset;
    fill(source, words);

    int device = 0;
    int donation = 0;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&donation, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
    CUDA_CHECK(
        cudaFuncSetAttribute(bulk_put, cudaFuncAttributeMaxDynamicSharedMemorySize, donation));
    time_on_pe_0(words * sizeof(int), [&] {
        bulk_put<<<ctas, threads, donation>>>(destination, source, words / ctas, 1, donation);
        CUDA_CHECK(cudaGetLastError());
    });
    return stop_pes(arrived(destination, words));
}
