// tma: kernel=every_warp expect=refuse line=13
// tma: kernel=strided_warps expect=refuse line=18
// tma: kernel=every_warp_from_either expect=refuse line=41
// tma: kernel=every_warp_to_shared expect=refuse line=48
// tma: kernel=one_warp expect=patch
// tma: kernel=every_warp_from_shared expect=patch
// Warps that put at once share one staging tile, unless every source is in shared memory.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void every_warp(char* dst, const char* src, int pe) {
    const int warp = threadIdx.x / 32;
    nvshmemx_putmem_warp(dst + warp * 4096, src + warp * 4096, 4096, pe);
}

__global__ void strided_warps(char* dst, const char* src, int pe, int rows) {
    for (int row = threadIdx.x / 32; row < rows; row += blockDim.x / 32)
        nvshmemx_putmem_warp(dst + row * 4096, src + row * 4096, 4096, pe);
}

__global__ void one_warp(char* dst, const char* src, int pe) {
    const int warp = threadIdx.x / 32;
    if (warp == 2) nvshmemx_putmem_warp(dst + warp * 4096, src + warp * 4096, 4096, pe);
}

__global__ void every_warp_from_shared(char* dst, const char* src, int pe) {
    __shared__ __align__(16) char tile[4 * 4096];
    for (int i = threadIdx.x; i < 4 * 4096; i += blockDim.x) tile[i] = src[i];
    __syncthreads();
    const int warp = threadIdx.x / 32;
    nvshmemx_putmem_warp(dst + warp * 4096, tile + warp * 4096, 4096, pe);
}

__global__ void every_warp_from_either(char* dst, const char* src, int pe, bool cached) {
    __shared__ __align__(16) char tile[4 * 4096];
    for (int i = threadIdx.x; i < 4 * 4096; i += blockDim.x) tile[i] = src[i];
    __syncthreads();
    const int warp = threadIdx.x / 32;
    const char* from = tile;
    if (!cached) from = src;
    nvshmemx_putmem_warp(dst + warp * 4096, from + warp * 4096, 4096, pe);
}

// These gets use no tile, but they share one barrier slot.
__global__ void every_warp_to_shared(char* dst, const char* src, int pe) {
    __shared__ __align__(16) char tile[4 * 4096];
    const int warp = threadIdx.x / 32;
    nvshmemx_getmem_warp(tile + warp * 4096, src + warp * 4096, 4096, pe);
    dst[threadIdx.x] = tile[threadIdx.x * 128];
}

void launch(char* dst, const char* src, int pe) {
    every_warp<<<1, 128>>>(dst, src, pe);
    strided_warps<<<1, 128>>>(dst, src, pe, 100);
    one_warp<<<1, 128>>>(dst, src, pe);
    every_warp_from_shared<<<1, 128>>>(dst, src, pe);
    every_warp_from_either<<<1, 128>>>(dst, src, pe, false);
    every_warp_to_shared<<<1, 128>>>(dst, src, pe);
}
