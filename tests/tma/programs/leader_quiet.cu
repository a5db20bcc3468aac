// tma: kernel=halo expect=patch
// Thread 0 alone quiets after a block put and then signals, but TMA issues from thread 32.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

#define BLOCKS 32
#define WORDS 16000

__global__ void halo(uint32_t *dst, uint32_t *src, uint64_t *ready, int pe, int round) {
    int tid = threadIdx.x;
    int mine = blockIdx.x * WORDS;
    int next = (blockIdx.x + 1) % gridDim.x;

    nvshmemx_uint32_put_nbi_block(dst + mine, src + mine, WORDS, pe);
    if (!tid) {
        nvshmem_quiet();
        nvshmemx_signal_op(ready + blockIdx.x, round + 1, NVSHMEM_SIGNAL_SET, pe);
        src[mine + WORDS - 1] = 0;
        nvshmem_signal_wait_until(ready + next, NVSHMEM_CMP_EQ, round + 1);
    }
    __syncthreads();
    verify_words(dst, next * WORDS, WORDS, pe, round, tid, blockDim.x);
}

static void test() {
    uint32_t *src = symmetric<uint32_t>(BLOCKS * WORDS);
    uint32_t *dst = symmetric<uint32_t>(BLOCKS * WORDS);
    uint64_t *ready = signals(BLOCKS);
    for (int round = 0; round < 8; round++) {
        fill(src, round);
        halo<<<BLOCKS, 256>>>(dst, src, ready, partner(round), round);
        expect(dst, BLOCKS * WORDS * sizeof(uint32_t), round);
    }
}

int main() { return run_on_two_pes(test); }
