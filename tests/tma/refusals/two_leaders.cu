// tma: kernel=no_barrier expect=refuse line=13
// tma: kernel=either_branch expect=refuse line=20
// tma: kernel=weak_barriers expect=refuse line=28
// tma: kernel=optional_barrier expect=refuse line=34
// tma: kernel=barrier_between expect=patch
// tma: kernel=same_leader expect=patch
// Two different leaders overlap unless a CTA barrier always stands between them.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void no_barrier(char* dst, const char* src, int pe) {
    if (threadIdx.x == 0) nvshmem_putmem(dst, src, 4096, pe);
    if (threadIdx.x == 32) nvshmem_putmem(dst + 4096, src + 4096, 4096, pe);
}

__global__ void either_branch(char* dst, const char* src, int pe) {
    if (threadIdx.x < 32)
        nvshmemx_putmem_warp(dst, src, 4096, pe);
    else if (threadIdx.x < 64)
        nvshmemx_getmem_warp(dst + 4096, src + 4096, 4096, pe);
}

__global__ void weak_barriers(char* dst, const char* src, int pe) {
    if (threadIdx.x == 0) nvshmem_putmem(dst, src, 4096, pe);
    __syncwarp();
    __threadfence_block();
    nvshmem_quiet();
    if (threadIdx.x == 32) nvshmem_putmem(dst + 4096, src + 4096, 4096, pe);
}

__global__ void optional_barrier(char* dst, const char* src, int pe, int steps) {
    if (threadIdx.x == 0) nvshmem_putmem(dst, src, 4096, pe);
    for (int i = 0; i < steps; ++i) __syncthreads();
    if (threadIdx.x == 32) nvshmem_putmem(dst + 4096, src + 4096, 4096, pe);
}

__global__ void barrier_between(char* dst, const char* src, int pe) {
    if (threadIdx.x == 0) nvshmem_putmem(dst, src, 4096, pe);
    __syncthreads();
    if (threadIdx.x == 32) nvshmem_putmem(dst + 4096, src + 4096, 4096, pe);
}

__global__ void same_leader(char* dst, const char* src, int pe) {
    if (threadIdx.x == 32) nvshmem_putmem(dst, src, 4096, pe);
    if (threadIdx.x == 32) nvshmem_putmem(dst + 4096, src + 4096, 4096, pe);
}

void launch(char* dst, const char* src, int pe) {
    no_barrier<<<1, 128>>>(dst, src, pe);
    either_branch<<<1, 128>>>(dst, src, pe);
    weak_barriers<<<1, 128>>>(dst, src, pe);
    optional_barrier<<<1, 128>>>(dst, src, pe, 0);
    barrier_between<<<1, 128>>>(dst, src, pe);
    same_leader<<<1, 128>>>(dst, src, pe);
}
