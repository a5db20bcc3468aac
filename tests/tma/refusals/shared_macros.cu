// tma: kernel=fence_in_macro expect=refuse line=24
// tma: kernel=launched_by_macro expect=refuse line=35
// tma: kernel=macros_need_no_edit expect=patch
// The edit would land in the body of a macro that another kernel uses too.
#include <nvshmem.h>
#include <nvshmemx.h>

#define THREADS 128
#define CHECK(call) if ((call) != cudaSuccess) abort()
#define SEND(bytes) nvshmemx_putmem_nbi_block(dst, src, bytes, pe)
#define LAUNCH(kernel, ...) kernel<<<1, THREADS>>>(__VA_ARGS__)
#define SEND_AND_SIGNAL(bytes)                                   \
    do {                                                         \
        nvshmemx_putmem_nbi_block(dst, src, bytes, pe);          \
        if (threadIdx.x == 0) {                                  \
            nvshmem_fence();                                     \
            nvshmemx_signal_op(flag, 1, NVSHMEM_SIGNAL_SET, pe); \
        }                                                        \
    } while (0)

__global__ void launched_by_macro(char* dst, const char* src, int pe) { SEND(65536); }

__global__ void fence_in_macro(char* dst, const char* src, int pe, uint64_t* flag) {
    SEND_AND_SIGNAL(65536);
}

__global__ void other(char* dst, const char* src, int pe, uint64_t* flag) { SEND_AND_SIGNAL(16); }

__global__ void macros_need_no_edit(char* dst, const char* src, int pe) {
    SEND(65536);
}

void launch(char* dst, const char* src, int pe, uint64_t* flag) {
    void* args[] = {&dst, &src, &pe};
    LAUNCH(launched_by_macro, dst, src, pe);
    LAUNCH(other, dst, src, pe, flag);
    fence_in_macro<<<1, THREADS>>>(dst, src, pe, flag);
    CHECK(cudaLaunchKernel((void*)macros_need_no_edit, 1, THREADS, args, 0, 0));
}
