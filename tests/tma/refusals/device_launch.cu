// tma: kernel=launched_by_device expect=refuse line=16
// tma: kernel=launched_by_host expect=patch
// Device code cannot raise a function's shared-memory limit, and its child grids run concurrently.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void launched_by_device(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void launched_by_host(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void parent(char* dst, const char* src, int pe) {
    launched_by_device<<<1, 128>>>(dst + blockIdx.x * 65536, src, pe);
}

void launch(char* dst, const char* src, int pe) {
    parent<<<4, 1>>>(dst, src, pe);
    launched_by_host<<<1, 128>>>(dst, src, pe);
}
