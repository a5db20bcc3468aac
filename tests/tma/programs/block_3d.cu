// tma: kernel=take_turns expect=patch
// In a 3-D block, a thread, a warp and the block use the staging tile in turn, between barriers.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

constexpr size_t part = 49152;

__global__ void take_turns(char *dst, const char *src, int pe) {
  const int rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  dst += blockIdx.z * 3 * part;
  src += blockIdx.z * 3 * part;

  if (rank == 70) nvshmem_putmem_nbi(dst, src, part, pe);
  __syncthreads();
  if (rank < 32) nvshmemx_getmem_warp(dst + part, src + part, part, pe);
  __syncthreads();
  nvshmemx_putmem_block(dst + 2 * part, src + 2 * part, part, pe);
  nvshmem_quiet();
}

static void test() {
  char *src = symmetric<char>(2 * 3 * part);
  char *dst = symmetric<char>(2 * 3 * part);
  for (int round = 0; round < 4; ++round) {
    fill(src, round);
    take_turns<<<dim3(1, 1, 2), dim3(8, 4, 4)>>>(dst, src, partner(round));
    expect(dst, 2 * 3 * part, round);
  }
}

int main() { return run_on_two_pes(test); }
