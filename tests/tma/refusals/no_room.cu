// tma: kernel=fills_the_cta expect=refuse line=34
// tma: kernel=takes_the_limit expect=refuse line=42
// tma: kernel=leaves_room expect=patch
// Static and dynamic shared memory together leave no room in the 227 KiB of an sm_90 CTA.
#include <nvshmem.h>
#include <nvshmemx.h>

// Static memory stops at 48 KiB, so it only fills the CTA with help.
__global__ void fills_the_cta(char* dst, const char* src, int pe) {
    __shared__ char fixed[48 * 1024];
    extern __shared__ char sized[];
    fixed[threadIdx.x] = sized[threadIdx.x] = src[threadIdx.x];
    nvshmemx_putmem_block(dst, src, 65536, pe);
    dst[65536 + threadIdx.x] = fixed[127 - threadIdx.x] + sized[127 - threadIdx.x];
}

__global__ void leaves_room(char* dst, const char* src, int pe) {
    __shared__ char fixed[48 * 1024];
    extern __shared__ char sized[];
    fixed[threadIdx.x] = sized[threadIdx.x] = src[threadIdx.x];
    nvshmemx_putmem_block(dst, src, 65536, pe);
    dst[65536 + threadIdx.x] = fixed[127 - threadIdx.x] + sized[127 - threadIdx.x];
}

__global__ void takes_the_limit(char* dst, const char* src, int pe) {
    extern __shared__ char sized[];
    sized[threadIdx.x] = src[threadIdx.x];
    nvshmemx_putmem_block(dst, src, 65536, pe);
    dst[65536 + threadIdx.x] = sized[127 - threadIdx.x];
}

void launch(char* dst, const char* src, int pe) {
    cudaFuncSetAttribute(fills_the_cta, cudaFuncAttributeMaxDynamicSharedMemorySize, 160 * 1024);
    fills_the_cta<<<1, 128, 160 * 1024>>>(dst, src, pe);

    cudaFuncSetAttribute(leaves_room, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 * 1024);
    leaves_room<<<1, 128, 100 * 1024>>>(dst, src, pe);

    int limit = 0;
    cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    cudaFuncSetAttribute(takes_the_limit, cudaFuncAttributeMaxDynamicSharedMemorySize, limit);
    takes_the_limit<<<1, 128, limit>>>(dst, src, pe);
}
