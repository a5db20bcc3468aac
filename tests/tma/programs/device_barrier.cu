// tma: kernel=swap_halves expect=patch
// Device barriers complete the puts: the block form drains nothing on 3.7, the leader's never.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

__global__ void swap_halves(uint32_t *dst, uint32_t *src, size_t n, int pe, int round) {
    nvshmemx_uint32_put_nbi_block(dst, src, n, pe);
    nvshmemx_barrier_all_block();
    src[n - 1 - threadIdx.x] = 0;
    verify_words(dst, 0, n, pe, round, threadIdx.x, blockDim.x);

    nvshmemx_uint32_put_nbi_block(dst + n, src + n, n, pe);
    if (threadIdx.x == 0) nvshmem_barrier_all();
    __syncthreads();
    src[2 * n - 1 - threadIdx.x] = 0;
    verify_words(dst, n, n, pe, round, threadIdx.x, blockDim.x);
}

static void test() {
    size_t n = 48000;
    uint32_t *src = symmetric<uint32_t>(2 * n);
    uint32_t *dst = symmetric<uint32_t>(2 * n);
    for (int round = 0; round < 6; round++) {
        int pe = partner(round);
        void *args[] = {&dst, &src, &n, &pe, &round};
        fill(src, round);
        int status = nvshmemx_collective_launch((const void *)swap_halves, 1, 256, args, 0, 0);
        harness::require(status == 0, "the launch failed");
        expect(dst, 2 * n * sizeof(uint32_t), round);
    }
}

int main() { return run_on_two_pes(test); }
