// tma: kernel=compute_and_send expect=patch flags=--direct,--private-buffer=staging
// A shared tile goes out through a buffer that is a parameter, and that nothing else reads.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

#define TILE 4096

__global__ void compute_and_send(uint32_t *dst, uint32_t *staging, int me, int pe, int round) {
    __shared__ __align__(16) uint32_t tile[TILE];
    const int first = blockIdx.x * TILE;

    for (int i = threadIdx.x; i < TILE; i += blockDim.x) tile[i] = pattern(me, round, first + i);
    __syncthreads();

    for (int i = threadIdx.x; i < TILE; i += blockDim.x) staging[first + i] = tile[i];
    __syncthreads();
    nvshmemx_uint32_put_nbi_block(dst + first, staging + first, TILE, pe);
    nvshmem_quiet();
}

static void test() {
    uint32_t *staging = symmetric<uint32_t>(8 * TILE);
    uint32_t *dst = symmetric<uint32_t>(8 * TILE);
    for (int round = 0; round < 4; round++) {
        compute_and_send<<<8, 256>>>(dst, staging, nvshmem_my_pe(), partner(round), round);
        expect(dst, 8 * TILE * sizeof(uint32_t), round);
    }
}

int main() { return run_on_two_pes(test); }
