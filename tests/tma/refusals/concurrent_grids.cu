// tma: kernel=two_streams expect=refuse line=22
// tma: kernel=one_stream expect=patch
// On 3.7 all grids share one table of registrations, so one grid's release ends another's.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void two_streams(char* dst, const char* src, int pe) {
    nvshmemx_putmem_nbi_block(dst, src, 65536, pe);
    nvshmem_quiet();
}

__global__ void one_stream(char* dst, const char* src, int pe) {
    nvshmemx_putmem_nbi_block(dst, src, 65536, pe);
    nvshmem_quiet();
}

void launch(char* dst, const char* src, int pe) {
    cudaStream_t left, right;
    cudaStreamCreate(&left);
    cudaStreamCreate(&right);
    two_streams<<<1, 128, 0, left>>>(dst, src, pe);
    two_streams<<<1, 128, 0, right>>>(dst + 65536, src, pe);
    cudaDeviceSynchronize();
    one_stream<<<1, 128, 0, left>>>(dst, src, pe);
    one_stream<<<1, 128, 0, left>>>(dst + 65536, src, pe);
}
