// tma: kernel=mixed_instances expect=refuse line=12
// tma: kernel=specialized expect=refuse line=26
// tma: kernel=overloaded expect=refuse
// tma: kernel=safe_instances expect=patch
// One instantiation or specialization is unsafe, or the name means two kernels.
#include <nvshmem.h>
#include <nvshmemx.h>

template <bool ByWarp>
__global__ void mixed_instances(char* dst, const char* src, int pe) {
    if constexpr (ByWarp)
        nvshmemx_putmem_warp(dst + threadIdx.x / 32 * 4096, src, 4096, pe);
    else
        nvshmemx_putmem_block(dst, src, 65536, pe);
}

template <int Bytes>
__global__ void safe_instances(char* dst, const char* src, int pe) {
    if constexpr (Bytes < 8192)
        nvshmemx_putmem_block(dst, src, Bytes, pe);
    else
        nvshmemx_putmem_nbi_block(dst, src, Bytes, pe);
}

template <int Bytes>
__global__ void specialized(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, Bytes, pe);
}

template <>
__global__ void specialized<256>(char* dst, const char* src, int pe) {
    nvshmem_putmem(dst + threadIdx.x * 256, src, 256, pe);
}

__global__ void overloaded(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void overloaded(char* dst, const char* src, int pe, int bytes) {
    nvshmem_putmem(dst + threadIdx.x * bytes, src, bytes, pe);
}

void launch(char* dst, const char* src, int pe) {
    mixed_instances<false><<<1, 128>>>(dst, src, pe);
    mixed_instances<true><<<1, 128>>>(dst, src, pe);
    safe_instances<4096><<<1, 128>>>(dst, src, pe);
    safe_instances<65536><<<1, 128>>>(dst, src, pe);
    specialized<65536><<<1, 128>>>(dst, src, pe);
    specialized<256><<<1, 128>>>(dst, src, pe);
    overloaded<<<1, 128>>>(dst, src, pe);
    overloaded<<<1, 128>>>(dst, src, pe, 256);
}
