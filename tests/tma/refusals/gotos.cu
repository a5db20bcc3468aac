// tma: kernel=into_guard expect=refuse line=9
// tma: kernel=backwards expect=refuse line=20
// tma: kernel=with_loop expect=patch
// A goto can enter a guard from outside, or hide a loop.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void into_guard(char* dst, const char* src, int pe) {
    if (threadIdx.x == 32) goto send;
    if (threadIdx.x == 0) {
    send:
        nvshmem_putmem(dst + threadIdx.x * 256, src + threadIdx.x * 256, 256, pe);
    }
}

__global__ void backwards(char* dst, const char* src, int pe) {
    int i = 0;
again:
    if (threadIdx.x == 0) nvshmem_putmem_nbi(dst + i * 4096, src + i * 4096, 4096, pe);
    if (++i < 8) goto again;
}

__global__ void with_loop(char* dst, const char* src, int pe) {
    int i = 0;
    do {
        if (threadIdx.x == 0) nvshmem_putmem_nbi(dst + i * 4096, src + i * 4096, 4096, pe);
    } while (++i < 8);
}

void launch(char* dst, const char* src, int pe) {
    into_guard<<<1, 128>>>(dst, src, pe);
    backwards<<<1, 128>>>(dst, src, pe);
    with_loop<<<1, 128>>>(dst, src, pe);
}
