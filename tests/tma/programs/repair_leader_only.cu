// tma: kernel=send_chunks expect=repair
// Thread 0 alone gives and releases, as the 3.7 documentation said; under ENABLE it may hang.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

__global__ void send_chunks(char *dst, const char *src, size_t bytes, int smem_size, int pe) {
    extern __shared__ __align__(16) char smem[];
    if (threadIdx.x == 0) {
        nvshmemx_give_smem(smem, smem_size);
    }
    __syncthreads();

    nvshmemx_putmem_nbi_block(dst + blockIdx.x * bytes, src + blockIdx.x * bytes, bytes, pe);
    nvshmem_quiet();

    __syncthreads();
    if (threadIdx.x == 0) nvshmemx_release_smem();
}

static void test() {
    const size_t bytes = 100000;
    char *src = symmetric<char>(4 * bytes);
    char *dst = symmetric<char>(4 * bytes);
    const int smem_size = nvshmemx_ask_smem(NVSHMEMX_SMEM_RECOMMENDED);
    cudaFuncSetAttribute(send_chunks, cudaFuncAttributeMaxDynamicSharedMemorySize, smem_size);
    for (int round = 0; round < 2; round++) {
        fill(src, round);
        send_chunks<<<4, 128, smem_size>>>(dst, src, bytes, smem_size, partner(round));
        expect(dst, 4 * bytes, round);
    }
}

int main() { return run_on_two_pes(test); }
