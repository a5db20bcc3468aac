// tma: kernel=gather expect=patch
// Gets into a static shared tile in a loop, beside other static shared data that must survive.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

constexpr int TILE = 8192;
constexpr int TILES = 12;

__global__ void gather(uint32_t* out, const uint32_t* remote, int pe) {
  __shared__ alignas(16) uint32_t tile[TILE];
  __shared__ unsigned owner[128];
  owner[threadIdx.x] = threadIdx.x;
  for (int t = blockIdx.x; t < TILES; t += gridDim.x) {
    nvshmemx_getmem_block(tile, remote + t * TILE, sizeof(tile), pe);
    for (int i = threadIdx.x; i < TILE; i += blockDim.x) out[t * TILE + i] = tile[i];
    __syncthreads();
  }
  verify(owner[127 - threadIdx.x] == 127 - threadIdx.x);
}

void test() {
  uint32_t* remote = symmetric<uint32_t>(TILES * TILE);
  uint32_t* out = symmetric<uint32_t>(TILES * TILE);
  for (int round = 0; round < 2; ++round) {
    fill(remote, round);
    gather<<<3, 128>>>(out, remote, partner(round));
    expect(out, TILES * TILE * sizeof(uint32_t), round);
  }
}

int main() { return run_on_two_pes(test); }
