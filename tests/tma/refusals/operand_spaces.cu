// tma: kernel=from_stack expect=refuse line=19
// tma: kernel=to_stack expect=refuse line=25
// tma: kernel=from_parameter expect=refuse line=31
// tma: kernel=from_constant expect=refuse line=35
// tma: kernel=from_global expect=patch
// NVSHMEM stages whatever is not in shared memory, but the copy engine can address only global memory.
#include <nvshmem.h>
#include <nvshmemx.h>

struct alignas(16) Header {
    int words[16];
};

__device__ Header global_header;
__constant__ Header constant_header;

__global__ void from_stack(Header* dst, int pe) {
    Header header = {{pe}};
    if (threadIdx.x == 0) nvshmem_putmem(dst, &header, sizeof header, pe);
}

__global__ void to_stack(Header* dst, int pe) {
    if (threadIdx.x == 0) {
        Header header;
        nvshmem_getmem(&header, dst, sizeof header, pe);
        dst[1] = header;
    }
}

__global__ void from_parameter(Header* dst, Header header, int pe) {
    if (threadIdx.x == 0) nvshmem_putmem(dst, header.words, sizeof header, pe);
}

__global__ void from_constant(Header* dst, int pe) {
    if (threadIdx.x == 0) nvshmem_putmem(dst, &constant_header, sizeof(Header), pe);
}

__global__ void from_global(Header* dst, int pe) {
    if (threadIdx.x == 0) nvshmem_putmem(dst, &global_header, sizeof(Header), pe);
}

void launch(Header* dst, int pe) {
    from_stack<<<1, 64>>>(dst, pe);
    to_stack<<<1, 64>>>(dst, pe);
    from_parameter<<<1, 64>>>(dst, Header{}, pe);
    from_constant<<<1, 64>>>(dst, pe);
    from_global<<<1, 64>>>(dst, pe);
}
