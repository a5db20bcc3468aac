// tma: kernel=asks_its_size expect=refuse line=10
// tma: kernel=told_its_size expect=patch
// A kernel that asks how much dynamic shared memory it has would spread into the donation.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void asks_its_size(char* dst, const char* src, int pe) {
    extern __shared__ char scratch[];
    unsigned bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    for (unsigned i = threadIdx.x; i < bytes; i += blockDim.x) scratch[i] = src[i];
    nvshmemx_putmem_block(dst, src, 65536, pe);
    dst[65536 + threadIdx.x] = scratch[bytes - 1 - threadIdx.x];
}

__global__ void told_its_size(char* dst, const char* src, int pe, unsigned bytes) {
    extern __shared__ char scratch[];
    for (unsigned i = threadIdx.x; i < bytes; i += blockDim.x) scratch[i] = src[i];
    nvshmemx_putmem_block(dst, src, 65536, pe);
    dst[65536 + threadIdx.x] = scratch[bytes - 1 - threadIdx.x];
}

void launch(char* dst, const char* src, int pe) {
    const unsigned bytes = 4096;
    asks_its_size<<<1, 128, bytes>>>(dst, src, pe);
    told_its_size<<<1, 128, bytes>>>(dst, src, pe, bytes);
}
