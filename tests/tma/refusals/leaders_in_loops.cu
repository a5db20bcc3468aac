// tma: kernel=open_back_edge expect=refuse line=14
// tma: kernel=rotating expect=refuse line=29
// tma: kernel=barrier_skipped expect=refuse line=35
// tma: kernel=closed_back_edge expect=patch
// tma: kernel=rotating_with_barrier expect=patch
// The leader of one iteration can overlap with that of the next.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void open_back_edge(char* dst, const char* src, int pe, int steps) {
    for (int i = 0; i < steps; ++i, dst += 8192, src += 8192) {
        if (threadIdx.x == 0) nvshmem_putmem(dst, src, 4096, pe);
        __syncthreads();
        if (threadIdx.x == 32) nvshmem_putmem(dst + 4096, src + 4096, 4096, pe);
    }
}

__global__ void closed_back_edge(char* dst, const char* src, int pe, int steps) {
    for (int i = 0; i < steps; ++i, dst += 8192, src += 8192) {
        if (threadIdx.x == 0) nvshmem_putmem(dst, src, 4096, pe);
        __syncthreads();
        if (threadIdx.x == 32) nvshmem_putmem(dst + 4096, src + 4096, 4096, pe);
        __syncthreads();
    }
}

__global__ void rotating(char* dst, const char* src, int pe, int steps) {
    for (int i = 0; i < steps; ++i) {
        if (threadIdx.x == i) nvshmem_putmem(dst + i * 4096, src + i * 4096, 4096, pe);
    }
}

__global__ void barrier_skipped(char* dst, const char* src, int pe, int steps) {
    for (int i = 0; i < steps; ++i) {
        if (threadIdx.x == i) nvshmem_putmem(dst + i * 4096, src + i * 4096, 4096, pe);
        if (i % 2 == 0) continue;
        __syncthreads();
    }
}

__global__ void rotating_with_barrier(char* dst, const char* src, int pe, int steps) {
    for (int i = 0; i < steps; ++i) {
        if (threadIdx.x == i) nvshmem_putmem(dst + i * 4096, src + i * 4096, 4096, pe);
        __syncthreads();
    }
}

void launch(char* dst, const char* src, int pe) {
    open_back_edge<<<1, 128>>>(dst, src, pe, 100);
    closed_back_edge<<<1, 128>>>(dst, src, pe, 100);
    rotating<<<1, 128>>>(dst, src, pe, 100);
    barrier_skipped<<<1, 128>>>(dst, src, pe, 100);
    rotating_with_barrier<<<1, 128>>>(dst, src, pe, 100);
}
