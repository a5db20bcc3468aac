// tma: kernel=shared_config expect=patch
// tma: kernel=callers_config expect=patch
// tma: kernel=own_config expect=patch
// Bytes added to a shared config struct would reach another kernel, so the patch copies it.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void other(char* dst) { dst[threadIdx.x] = 0; }

__global__ void shared_config(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void callers_config(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void own_config(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

void launch_shared(char* dst, const char* src, int pe) {
    cudaLaunchConfig_t config = {};
    config.gridDim = 1;
    config.blockDim = 128;
    cudaLaunchKernelEx(&config, shared_config, dst, src, pe);
    cudaLaunchKernelEx(&config, other, dst);
}

void launch_for_caller(cudaLaunchConfig_t* config, char* dst, const char* src, int pe) {
    cudaLaunchKernelEx(config, callers_config, dst, src, pe);
}

void launch_own(char* dst, const char* src, int pe) {
    cudaLaunchConfig_t config = {};
    config.gridDim = 1;
    config.blockDim = 128;
    cudaLaunchConfig_t second = {};
    second.gridDim = 1;
    second.blockDim = 128;
    cudaLaunchKernelEx(&config, own_config, dst, src, pe);
    cudaLaunchKernelEx(&second, other, dst);
}
