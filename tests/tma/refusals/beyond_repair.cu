// tma: kernel=every_warp expect=refuse line=11
// tma: kernel=one_warp expect=repair
// Adding the missing release would not make a kernel with concurrent callers right.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void every_warp(char* dst, const char* src, int pe, int lent) {
    extern __shared__ __align__(16) char donation[];
    nvshmemx_give_smem(donation, lent);
    __syncthreads();
    nvshmemx_putmem_warp(dst + threadIdx.x / 32 * 4096, src, 4096, pe);
}

__global__ void one_warp(char* dst, const char* src, int pe, int lent) {
    extern __shared__ __align__(16) char donation[];
    nvshmemx_give_smem(donation, lent);
    __syncthreads();
    if (threadIdx.x < 32) nvshmemx_putmem_warp(dst, src, 4096, pe);
}

void launch(char* dst, const char* src, int pe) {
    const int lent = nvshmemx_ask_smem(NVSHMEMX_SMEM_MINIMUM);
    every_warp<<<1, 128, lent>>>(dst, src, pe, lent);
    one_warp<<<1, 128, lent>>>(dst, src, pe, lent);
}
