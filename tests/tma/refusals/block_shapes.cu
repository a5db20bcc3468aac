// tma: kernel=many_rows expect=refuse line=14
// tma: kernel=rows_added_later expect=refuse line=19
// tma: kernel=depth_forgotten expect=refuse line=29
// tma: kernel=sometimes_two_warps expect=refuse line=34
// tma: kernel=unknown_warps expect=refuse line=39
// tma: kernel=one_row expect=patch
// tma: kernel=always_one_warp expect=patch
// Whether a call has one caller depends on the block of every launch.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void many_rows(char* dst, const char* src, int pe) {
    const int at = threadIdx.y * 4096;
    if (threadIdx.x == 0) nvshmem_putmem(dst + at, src + at, 4096, pe);
}

__global__ void rows_added_later(char* dst, const char* src, int pe) {
    const int at = threadIdx.y * 4096;
    if (threadIdx.x == 0) nvshmem_putmem(dst + at, src + at, 4096, pe);
}

__global__ void one_row(char* dst, const char* src, int pe) {
    const int at = threadIdx.y * 4096;
    if (threadIdx.x == 0) nvshmem_putmem(dst + at, src + at, 4096, pe);
}

__global__ void depth_forgotten(char* dst, const char* src, int pe) {
    const int at = threadIdx.z * 4096;
    if (threadIdx.y * blockDim.x + threadIdx.x == 0) nvshmem_putmem(dst + at, src + at, 4096, pe);
}

__global__ void sometimes_two_warps(char* dst, const char* src, int pe) {
    const int at = threadIdx.x / 32 * 4096;
    nvshmemx_putmem_warp(dst + at, src + at, 4096, pe);
}

__global__ void unknown_warps(char* dst, const char* src, int pe) {
    const int at = threadIdx.x / 32 * 4096;
    nvshmemx_putmem_warp(dst + at, src + at, 4096, pe);
}

__global__ void always_one_warp(char* dst, const char* src, int pe) {
    const int at = threadIdx.x / 32 * 4096;
    nvshmemx_putmem_warp(dst + at, src + at, 4096, pe);
}

void launch(char* dst, const char* src, int pe, int threads = 32) {
    many_rows<<<1, dim3(32, 4)>>>(dst, src, pe);
    dim3 block(32);
    block.y = 4;
    rows_added_later<<<1, block>>>(dst, src, pe);
    one_row<<<1, dim3(128, 1)>>>(dst, src, pe);
    depth_forgotten<<<1, dim3(8, 8, 2)>>>(dst, src, pe);
    sometimes_two_warps<<<1, 32>>>(dst, src, pe);
    sometimes_two_warps<<<1, 64>>>(dst, src, pe);
    unknown_warps<<<1, threads>>>(dst, src, pe);
    always_one_warp<<<1, 32>>>(dst, src, pe);
    always_one_warp<<<1, dim3(32)>>>(dst, src, pe);
}
