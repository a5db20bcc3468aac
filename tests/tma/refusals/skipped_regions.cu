// tma: kernel=hidden_put expect=refuse line=12
// tma: kernel=hidden_exit expect=refuse line=19
// tma: kernel=hidden_in_helper expect=refuse line=26
// tma: kernel=hidden_launch expect=refuse line=49
// tma: kernel=untouched expect=patch
// A skipped #if hides a put, an exit or a launch that another build has.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void hidden_put(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst + 65536, src, 65536, pe);
#ifdef SEND_HALO
    nvshmem_putmem(dst + threadIdx.x * 256, src, 256, pe);
#endif
}

__global__ void hidden_exit(char* dst, const char* src, int pe) {
    nvshmemx_putmem_nbi_block(dst, src, 65536, pe);
#if __CUDA_ARCH__ >= 1000
    if (threadIdx.x >= 64) return;
#endif
    dst[65536 + threadIdx.x] = 1;
}

__device__ void send_halo(char* dst, const char* src, int pe) {
#ifdef SEND_HALO
    nvshmem_putmem(dst + threadIdx.x * 256, src, 256, pe);
#endif
}

__global__ void hidden_in_helper(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst + 65536, src, 65536, pe);
    send_halo(dst, src, pe);
}

__global__ void hidden_launch(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void untouched(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

#ifdef VERBOSE
void announce() { puts("starting"); }
#endif

#ifdef WARM_UP
void warm_up(char* dst, const char* src, int pe) { hidden_launch<<<1, 64>>>(dst, src, pe); }
#endif

void launch(char* dst, const char* src, int pe) {
    hidden_put<<<1, 128>>>(dst, src, pe);
    hidden_exit<<<1, 128>>>(dst, src, pe);
    hidden_in_helper<<<1, 128>>>(dst, src, pe);
    hidden_launch<<<1, 128>>>(dst, src, pe);
    untouched<<<1, 128>>>(dst, src, pe);
}
