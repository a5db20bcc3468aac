// tma: kernel=every_thread expect=refuse line=15
// tma: kernel=lane_zero expect=refuse line=25
// tma: kernel=first_two expect=refuse line=30
// tma: kernel=thread_per_peer expect=refuse line=40
// tma: kernel=small_extras expect=refuse line=46
// tma: kernel=first_one expect=patch
// tma: kernel=alone_in_its_cta expect=patch
// tma: kernel=odd_sized_extras expect=patch
// Threads that put at once share one staging tile, unless their size keeps them off it.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void every_thread(char* dst, const char* src, int pe) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    nvshmem_putmem(dst + i * 256, src + i * 256, 256, pe);
}

__global__ void alone_in_its_cta(char* dst, const char* src, int pe) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    nvshmem_putmem(dst + i * 256, src + i * 256, 256, pe);
}

__global__ void lane_zero(char* dst, const char* src, int pe) {
    const int i = threadIdx.x;
    if (i % 32 == 0) nvshmem_getmem(dst + i * 256, src + i * 256, 256, pe);
}

__global__ void first_two(char* dst, const char* src, int pe) {
    const int i = threadIdx.x;
    if (i <= 1) nvshmem_putmem(dst + i * 256, src + i * 256, 256, pe);
}

__global__ void first_one(char* dst, const char* src, int pe) {
    const int i = threadIdx.x;
    if (i < 1) nvshmem_putmem(dst + i * 256, src + i * 256, 256, pe);
}

__global__ void thread_per_peer(char* dst, const char* src, int pe, uint64_t* flag) {
    if (threadIdx.x < nvshmem_n_pes())
        nvshmem_putmem_signal(dst, src, 256, flag, 1, NVSHMEM_SIGNAL_ADD, threadIdx.x);
}

// Four ints make 16 bytes, which TMA takes.
__global__ void small_extras(char* dst, const char* src, int pe, int* words) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
    nvshmem_int_put(words + 4 * threadIdx.x, words + 512 + 4 * threadIdx.x, 4, pe);
}

__global__ void odd_sized_extras(char* dst, const char* src, int pe, int* words) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
    nvshmem_int_put(words + 4 * threadIdx.x, words + 512 + 4 * threadIdx.x, 3, pe);
}

void launch(char* dst, const char* src, int pe, uint64_t* flag, int* words) {
    every_thread<<<1, 64>>>(dst, src, pe);
    alone_in_its_cta<<<64, 1>>>(dst, src, pe);
    lane_zero<<<1, 64>>>(dst, src, pe);
    first_two<<<1, 64>>>(dst, src, pe);
    first_one<<<1, 64>>>(dst, src, pe);
    thread_per_peer<<<1, 64>>>(dst, src, pe, flag);
    small_extras<<<1, 128>>>(dst, src, pe, words);
    odd_sized_extras<<<1, 128>>>(dst, src, pe, words);
}
