// tma: kernel=send_tiles expect=patch
// A 2-D grid of 2-D blocks, whose corner thread quiets and signals.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

const int TILE_WORDS = 16000;

__global__ void send_tiles(uint32_t *dst, const uint32_t *src, uint64_t *ready, int pe, int round) {
    const int tile = blockIdx.y * gridDim.x + blockIdx.x;
    const int next = (tile + 1) % (gridDim.x * gridDim.y);

    nvshmemx_put32_nbi_block(dst + tile * TILE_WORDS, src + tile * TILE_WORDS, TILE_WORDS, pe);
    if (threadIdx.x == 0 && threadIdx.y == 0) {
        nvshmem_quiet();
        nvshmemx_signal_op(ready + tile, 1, NVSHMEM_SIGNAL_ADD, pe);
        nvshmem_signal_wait_until(ready + next, NVSHMEM_CMP_GT, round);
    }
    __syncthreads();
    verify_words(dst, next * TILE_WORDS, TILE_WORDS, pe, round,
                 threadIdx.y * blockDim.x + threadIdx.x, blockDim.x * blockDim.y);
}

static void test() {
    uint32_t *src = symmetric<uint32_t>(6 * TILE_WORDS);
    uint32_t *dst = symmetric<uint32_t>(6 * TILE_WORDS);
    uint64_t *ready = signals(6);
    dim3 grid(3, 2), block(16, 8);
    for (int round = 0; round < 4; round++) {
        fill(src, round);
        send_tiles<<<grid, block>>>(dst, src, ready, partner(round), round);
        expect(dst, 6 * TILE_WORDS * sizeof(uint32_t), round);
    }
}

int main() { return run_on_two_pes(test); }
