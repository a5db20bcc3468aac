// tma: kernel=generate expect=patch flags=--direct
// A loop reuses a shared tile that goes out through a buffer private to this file.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

// Enough to queue up at the copy engines: a lone copy ends before its tile is written again.
constexpr int kBlocks = 512;
constexpr int kSteps = 2;
constexpr int kTile = 8192;

// One slot a step, so that no put's source is written again. Only mapped peers can take it.
static __device__ __align__(16) uint32_t outbox[kBlocks * kSteps * kTile];

__global__ void generate(uint32_t* dst, int me, int pe, int round) {
  __shared__ __align__(16) uint32_t tile[kTile];
  for (int step = 0; step < kSteps; ++step) {
    const int first = (blockIdx.x * kSteps + step) * kTile;
    // Backwards, to overwrite first what a copy in flight reads last.
    for (int i = kTile - 1 - threadIdx.x; i >= 0; i -= blockDim.x) {
      tile[i] = pattern(me, round, first + i);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < kTile; i += blockDim.x) {
      outbox[first + i] = tile[i];
    }
    __syncthreads();
    nvshmemx_putmem_nbi_block(&dst[first], &outbox[first], kTile * sizeof(uint32_t), pe);
  }
  nvshmem_quiet();
}

void test() {
  const size_t words = kBlocks * kSteps * kTile;
  uint32_t* dst = symmetric<uint32_t>(words);
  for (int round = 0; round < 2; ++round) {
    generate<<<kBlocks, 256>>>(dst, nvshmem_my_pe(), partner(round), round);
    expect(dst, words * sizeof(uint32_t), round);
  }
}

int main() { return run_on_two_pes(test); }
