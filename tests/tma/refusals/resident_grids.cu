// tma: kernel=eight_per_sm expect=refuse line=24
// tma: kernel=fixed_large_grid expect=refuse line=25
// tma: kernel=one_per_sm expect=patch
// A cooperative grid of eight CTAs an SM no longer fits once each CTA holds a donation.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void eight_per_sm(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst + blockIdx.x * 4096, src, 4096, pe);
}

__global__ void fixed_large_grid(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst + blockIdx.x * 4096, src, 4096, pe);
}

__global__ void one_per_sm(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst + blockIdx.x * 4096, src, 4096, pe);
}

void launch(char* dst, const char* src, int pe) {
    void* args[] = {&dst, &src, &pe};
    int sms = 0;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaLaunchCooperativeKernel((void*)eight_per_sm, 8 * sms, 64, args, 0, 0);
    nvshmemx_collective_launch((const void*)fixed_large_grid, 1024, 64, args, 0, 0);
    cudaLaunchCooperativeKernel((void*)one_per_sm, sms, 64, args, 0, 0);
}
