// tma: kernel=publish expect=patch
// The last CTA to count itself quiets for all, though no thread can drain another CTA's copies.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

#define BLOCKS 32
#define WORDS 8000

__device__ unsigned int finished = 0;

__global__ void publish(uint32_t *dst, const uint32_t *src, uint64_t *done, int pe, int round) {
    __shared__ bool last;

    nvshmemx_uint32_put_nbi_block(dst + blockIdx.x * WORDS, src + blockIdx.x * WORDS, WORDS, pe);
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
        if (last) {
            nvshmem_quiet();
            nvshmemx_signal_op(done, round + 1, NVSHMEM_SIGNAL_SET, pe);
            nvshmem_signal_wait_until(done, NVSHMEM_CMP_EQ, round + 1);
        }
    }
    __syncthreads();
    if (last) {
        verify_words(dst, threadIdx.x % BLOCKS * WORDS, WORDS, pe, round, threadIdx.x / BLOCKS,
                     blockDim.x / BLOCKS);
    }
}

static void test() {
    uint32_t *src = symmetric<uint32_t>(BLOCKS * WORDS);
    uint32_t *dst = symmetric<uint32_t>(BLOCKS * WORDS);
    uint64_t *done = signals(1);
    for (int round = 0; round < 8; round++) {
        fill(src, round);
        publish<<<BLOCKS, 256>>>(dst, src, done, partner(round), round);
        expect(dst, BLOCKS * WORDS * sizeof(uint32_t), round);
    }
}

int main() { return run_on_two_pes(test); }
