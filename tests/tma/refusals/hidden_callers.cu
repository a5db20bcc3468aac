// tma: kernel=helper_used_twice expect=refuse line=11
// tma: kernel=in_destructor expect=refuse line=28
// tma: kernel=in_operator expect=refuse line=39
// tma: kernel=in_initializer expect=refuse line=48
// tma: kernel=helper_under_guard expect=patch
// The concurrent put is in a helper's second use, a destructor, an operator or an initializer.
#include <nvshmem.h>
#include <nvshmemx.h>

__device__ void send_mine(char* dst, const char* src, int pe) {
    nvshmem_putmem(dst + threadIdx.x * 256, src + threadIdx.x * 256, 256, pe);
}

__global__ void helper_under_guard(char* dst, const char* src, int pe) {
    if (threadIdx.x == 0) send_mine(dst, src, pe);
}

__global__ void helper_used_twice(char* dst, const char* src, int pe) {
    if (threadIdx.x == 0) send_mine(dst, src, pe);
    __syncthreads();
    send_mine(dst + 256, src + 256, pe);
}

struct SendOnExit {
    char* dst;
    const char* src;
    int pe;
    __device__ ~SendOnExit() { nvshmem_putmem(dst, src, 256, pe); }
};

__global__ void in_destructor(char* dst, const char* src, int pe) {
    SendOnExit guard{dst + threadIdx.x * 256, src + threadIdx.x * 256, pe};
    nvshmemx_putmem_block(dst + 65536, src + 65536, 65536, pe);
}

struct Remote {
    char* dst;
    int pe;
    __device__ void operator<<(const char* src) const { nvshmem_putmem(dst, src, 256, pe); }
};

__global__ void in_operator(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst + 65536, src + 65536, 65536, pe);
    Remote{dst + threadIdx.x * 256, pe} << src;
}

__device__ char fetch_first(char* dst, const char* src, int pe) {
    nvshmem_getmem(dst, src, 256, pe);
    return *dst;
}

struct Fetched {
    char* dst;
    const char* src;
    int pe;
    char first = fetch_first(dst, src, pe);
};

__global__ void in_initializer(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst + 65536, src + 65536, 65536, pe);
    Fetched fetched{dst + threadIdx.x * 256, src, pe};
    fetched.dst[1] = fetched.first;
}

void launch(char* dst, const char* src, int pe) {
    helper_under_guard<<<1, 128>>>(dst, src, pe);
    helper_used_twice<<<1, 128>>>(dst, src, pe);
    in_destructor<<<1, 128>>>(dst, src, pe);
    in_operator<<<1, 128>>>(dst, src, pe);
    in_initializer<<<1, 128>>>(dst, src, pe);
}
