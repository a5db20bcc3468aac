// tma: kernel=roles_with_named_barrier expect=refuse line=13
// tma: kernel=partial_barrier expect=refuse line=22
// tma: kernel=roles_with_cta_barrier expect=patch
// Warp roles that meet at named barriers leave no safe place for a CTA barrier.
#include <nvshmem.h>
#include <nvshmemx.h>

// Barrier 0 is that of __syncthreads(): a warp that waited to release would arrive at it.
__global__ void roles_with_named_barrier(char* dst, char* src, int pe) {
    const int warp = threadIdx.x / 32;
    if (warp >= 2) return;
    if (warp == 0) src[threadIdx.x] = 1;
    asm volatile("bar.sync 0, 64;" ::: "memory");
    if (warp == 1) nvshmemx_putmem_warp(dst, src, 32, pe);
}

// The barrier joins only warps 0 and 1, so it does not order warp 2's put after warp 0's.
__global__ void partial_barrier(char* dst, char* src, int pe) {
    const int warp = threadIdx.x / 32;
    if (warp == 0) nvshmemx_putmem_warp(dst, src, 4096, pe);
    if (warp < 2) asm volatile("bar.sync 1, 64;" ::: "memory");
    if (warp == 2) nvshmemx_putmem_warp(dst + 4096, src + 4096, 4096, pe);
}

__global__ void roles_with_cta_barrier(char* dst, char* src, int pe) {
    const int warp = threadIdx.x / 32;
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    if (warp == 0) src[lane] = 1;
    __syncthreads();
    if (warp == 1) nvshmemx_putmem_warp(dst, src, 32, pe);
}

void launch(char* dst, char* src, int pe) {
    roles_with_named_barrier<<<1, 128>>>(dst, src, pe);
    partial_barrier<<<1, 128>>>(dst, src, pe);
    roles_with_cta_barrier<<<1, 128>>>(dst, src, pe);
}
