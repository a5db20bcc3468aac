// tma: kernel=warps_leave expect=refuse line=13
// tma: kernel=leaves_in_loop expect=refuse line=32
// tma: kernel=leaves_by_flag expect=refuse line=42
// tma: kernel=leaves_by_ticket expect=refuse line=49
// tma: kernel=exits_in_assembly expect=refuse line=56
// tma: kernel=ctas_leave expect=patch
// tma: kernel=traps expect=patch
// Threads that have exited count as arrived at a barrier, but not once they wait to release.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void warps_leave(char* dst, const char* src, int pe, int active) {
    if (threadIdx.x / 32 >= active) return;
    dst[4096 + threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0) nvshmem_putmem(dst, src, 4096, pe);
    __syncthreads();
    dst[4096 + threadIdx.x] = 2;
}

__global__ void ctas_leave(char* dst, const char* src, int pe, int active) {
    if (blockIdx.x >= active) return;
    dst[4096 + threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0) nvshmem_putmem(dst, src, 4096, pe);
    __syncthreads();
    dst[4096 + threadIdx.x] = 2;
}

__global__ void leaves_in_loop(char* dst, const char* src, int pe, const int* steps) {
    for (int i = 0;; ++i) {
        if (i == steps[threadIdx.x / 32]) return;
        if (threadIdx.x == 0) nvshmem_putmem(dst + i * 4096, src + i * 4096, 4096, pe);
        __syncthreads();
    }
}

// The test names no thread index, but the value was assigned under one.
__global__ void leaves_by_flag(char* dst, const char* src, int pe) {
    bool idle = false;
    if (threadIdx.x >= 64) idle = true;
    if (idle) return;
    __syncthreads();
    if (threadIdx.x == 0) nvshmem_putmem(dst, src, 4096, pe);
    __syncthreads();
}

__global__ void leaves_by_ticket(char* dst, const char* src, int pe, int* tickets) {
    if (atomicAdd(tickets, 1) >= 100) return;
    __syncthreads();
    if (threadIdx.x == 0) nvshmem_putmem(dst, src, 4096, pe);
    __syncthreads();
}

__device__ void exit_if(bool done) {
    if (done) asm volatile("exit;");
}

__global__ void exits_in_assembly(char* dst, const char* src, int pe, int active) {
    nvshmemx_putmem_nbi_block(dst, src, 4096, pe);
    exit_if(threadIdx.x >= active);
    dst[4096 + threadIdx.x] = 1;
}

__global__ void traps(char* dst, const char* src, int pe, int active) {
    nvshmemx_putmem_nbi_block(dst, src, 4096, pe);
    if (threadIdx.x >= active) __trap();
    dst[4096 + threadIdx.x] = 1;
}

void launch(char* dst, const char* src, int pe, int active, int* counts) {
    warps_leave<<<1, 128>>>(dst, src, pe, active);
    ctas_leave<<<1, 128>>>(dst, src, pe, active);
    leaves_in_loop<<<1, 128>>>(dst, src, pe, counts);
    leaves_by_flag<<<1, 128>>>(dst, src, pe);
    leaves_by_ticket<<<1, 128>>>(dst, src, pe, counts);
    exits_in_assembly<<<1, 128>>>(dst, src, pe, active);
    traps<<<1, 128>>>(dst, src, pe, active);
}
