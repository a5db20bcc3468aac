// tma: kernel=put_int expect=refuse line=14
// tma: kernel=put_written expect=refuse line=30
// tma: kernel=put_plain expect=patch
// A macro pastes the kernel's name together, in its definition or in one of its launches.
#include <nvshmem.h>
#include <nvshmemx.h>

#define DEFINE_PUT(type)                                              \
    __global__ void put_##type(type* dst, const type* src, int pe) { \
        nvshmemx_##type##_put_block(dst, src, 4096, pe);              \
    }
#define KERNEL(suffix) put_##suffix

DEFINE_PUT(int)
DEFINE_PUT(float)

__global__ void put_written(int* dst, const int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 4096, pe);
}

__global__ void put_plain(int* dst, const int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 4096, pe);
}

#define RUN(suffix) KERNEL(suffix)<<<1, 128>>>(dst, src, pe)

void launch(int* dst, const int* src, int pe) {
    put_int<<<1, 128>>>(dst, src, pe);
    put_written<<<1, 128>>>(dst, src, pe);
    RUN(written);
    RUN(int);
    put_plain<<<1, 128>>>(dst, src, pe);
}
