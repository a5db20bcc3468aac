// tma: kernel=fence_in_helper expect=refuse line=13
// tma: kernel=launched_by_wrapper expect=refuse line=42
// tma: kernel=helper_needs_no_edit expect=patch
// The edit would land in a helper or a launcher that another kernel uses too.
#include <nvshmem.h>
#include <nvshmemx.h>

__device__ void put(char* dst, const char* src, int pe) { nvshmemx_putmem_nbi_block(dst, src, 65536, pe); }

__device__ void put_and_signal(char* dst, const char* src, int pe, uint64_t* flag) {
    put(dst, src, pe);
    if (threadIdx.x == 0) {
        nvshmem_fence();
        nvshmemx_signal_op(flag, 1, NVSHMEM_SIGNAL_SET, pe);
    }
}

__global__ void fence_in_helper(char* dst, const char* src, int pe, uint64_t* flag) {
    put_and_signal(dst, src, pe, flag);
}

__global__ void other(char* dst, const char* src, int pe, uint64_t* flag) {
    put_and_signal(dst, src, pe, flag);
}

__global__ void launched_by_wrapper(char* dst, const char* src, int pe) {
    put(dst, src, pe);
}

__global__ void helper_needs_no_edit(char* dst, const char* src, int pe) {
    put(dst, src, pe);
}

template <typename Kernel, typename... Arguments>
void run(Kernel kernel, Arguments... arguments) {
    kernel<<<1, 128>>>(arguments...);
}

void launch(char* dst, const char* src, int pe, uint64_t* flag) {
    fence_in_helper<<<1, 128>>>(dst, src, pe, flag);
    run(other, dst, src, pe, flag);
    run(launched_by_wrapper, dst, src, pe);
    helper_needs_no_edit<<<1, 128>>>(dst, src, pe);
}
