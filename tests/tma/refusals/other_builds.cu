// tma: kernel=may_return expect=refuse line=22
// tma: kernel=only_traces expect=patch
// tma: kernel=launched_in_debug expect=refuse line=43
// tma: kernel=aliased_in_debug expect=refuse line=47
// tma: kernel=wider_in_debug expect=refuse line=35
// What one set of -D flags leaves out must not break the patch in another build.
#include <nvshmemx.h>

#ifdef DEBUG
#define REQUIRE(holds) if (!(holds)) return
#define TRACE(text) printf(text)
#define IN_DEBUG(...) __VA_ARGS__
constexpr int threads = 256;
#else
#define REQUIRE(holds)
#define TRACE(text)
#define IN_DEBUG(...)
constexpr int threads = 32;
#endif

__global__ void may_return(char* p, int n) {
    REQUIRE(threadIdx.x < n);
    if (threadIdx.x == 0) nvshmem_putmem(p, p, 65536, 1);
}

__global__ void only_traces(char* p) {
    TRACE("start");
    if (threadIdx.x == 0) nvshmem_putmem(p, p, 65536, 1);
}

__global__ void launched_in_debug(char* p) { nvshmemx_putmem_block(p, p, 65536, 1); }
__global__ void aliased_in_debug(char* p) { nvshmemx_putmem_block(p, p, 65536, 1); }

__global__ void wider_in_debug(char* p) {
    nvshmemx_putmem_warp(p, p, 65536, threadIdx.x / 32);
}

void launch(char* p) {
    may_return<<<1, 64>>>(p, 7);
    only_traces<<<1, threads>>>(p);
    wider_in_debug<<<1, threads>>>(p);
    launched_in_debug<<<1, 64>>>(p);
    IN_DEBUG(launched_in_debug<<<1, 64>>>(p));
    auto alias = aliased_in_debug;
    alias<<<1, 64>>>(p);
#ifdef DEBUG
    alias<<<2, 64>>>(p);
#endif
}
