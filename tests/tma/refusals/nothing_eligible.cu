// tma: kernel=scalar_puts expect=refuse
// tma: kernel=peer_stores expect=refuse
// tma: kernel=bulk_put expect=patch
// No call of the kernel could ever use TMA, so a donation would only cost occupancy.
#include <nvshmem.h>
#include <nvshmemx.h>

__device__ void nvshmem_put_row(int* dst, const int* src, int pe) {
    nvshmem_int_p(dst + threadIdx.x, src[threadIdx.x], pe);
}

__global__ void scalar_puts(int* dst, const int* src, int pe) {
    nvshmem_put_row(dst, src, pe);
    nvshmem_int_atomic_add(dst + 128, 1, pe);
}

__global__ void peer_stores(int* dst, const int* src, int pe) {
    static_cast<int*>(nvshmem_ptr(dst, pe))[threadIdx.x] = src[threadIdx.x];
}

__global__ void bulk_put(int* dst, const int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 128, pe);
    nvshmem_int_atomic_add(dst + 128, 1, pe);
}

void launch(int* dst, const int* src, int pe) {
    scalar_puts<<<1, 128>>>(dst, src, pe);
    peer_stores<<<1, 128>>>(dst, src, pe);
    bulk_put<<<1, 128>>>(dst, src, pe);
}
