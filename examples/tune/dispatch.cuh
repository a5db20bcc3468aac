// The dispatch of a mixture-of-experts layer: each token goes to its own slot on the peer.
#pragma once

#include "../tma/two_pes.h"

constexpr int tokens = 4096;
constexpr int token_words = 7168 / 2;  // 7,168 values of 16 bits
constexpr size_t words = size_t{tokens} * token_words;

struct Geometry {
    bool by_warp;  // Else a whole CTA makes each call.
    int ctas;
    int threads;
    int pieces;  // The calls that send one token.
};

// Stands in for a router: an odd multiplier permutes the slots.
__host__ __device__ inline int slot_of(int token) {
    return token * 1237 % tokens;
}

static __global__ void __launch_bounds__(1024)
    dispatch_by_warp(int* slots, const int* source, int pieces, int peer) {
    const int piece_words = token_words / pieces;
    const int warps = gridDim.x * blockDim.x / 32;
    for (int i = (blockIdx.x * blockDim.x + threadIdx.x) / 32; i < tokens * pieces; i += warps) {
        const size_t first =
            size_t{1} * slot_of(i / pieces) * token_words + i % pieces * piece_words;
        nvshmemx_putmem_nbi_warp(slots + first, source + first, piece_words * sizeof(int), peer);
    }
    __syncthreads();
    if (threadIdx.x == 0) nvshmem_quiet();
}

// The donation is used only under NVSHMEM_TMA_POLICY=ENABLE.
static __global__ void __launch_bounds__(1024)
    dispatch_by_block(int* slots, const int* source, int pieces, int peer) {
    extern __shared__ __align__(128) char donation[];
    nvshmemx_give_smem(donation, nvshmemx_ask_smem(NVSHMEMX_SMEM_MINIMUM));
    __syncthreads();
    const int piece_words = token_words / pieces;
    for (int i = blockIdx.x; i < tokens * pieces; i += gridDim.x) {
        const size_t first =
            size_t{1} * slot_of(i / pieces) * token_words + i % pieces * piece_words;
        nvshmemx_putmem_nbi_block(slots + first, source + first, piece_words * sizeof(int), peer);
    }
    nvshmem_quiet();
    __syncthreads();
    nvshmemx_release_smem();
}

inline void dispatch(int* slots, const int* source, const Geometry& geometry) {
    const auto kernel = geometry.by_warp ? dispatch_by_warp : dispatch_by_block;
    const int shared_bytes = geometry.by_warp ? 0 : nvshmemx_ask_smem(NVSHMEMX_SMEM_MINIMUM);
    kernel<<<geometry.ctas, geometry.threads, shared_bytes>>>(slots, source, geometry.pieces, 1);
    CUDA_CHECK(cudaGetLastError());
}
