// tma: kernel=unknown_range expect=refuse line=12
// tma: kernel=braced_grid expect=patch
// tma: kernel=known_range expect=patch
// tma: kernel=plain_grid expect=patch
// Without its header a loop drops out of the syntax tree. A braced grid is read from its tokens.
#include <nvshmem.h>
#include <nvshmemx.h>
#include "offsets.h"

__global__ void unknown_range(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst + 65536, src, 65536, pe);
    for (int at : Offsets{0, 32768})
        nvshmem_putmem(dst + at + threadIdx.x * 256, src, 256, pe);
}

__global__ void known_range(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst + 65536, src, 65536, pe);
    const int offsets[] = {0, 32768};
    for (int at : offsets) nvshmemx_putmem_block(dst + at, src, 256, pe);
}

__global__ void braced_grid(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void plain_grid(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

void launch(char* dst, const char* src, int pe) {
    unknown_range<<<1, 128>>>(dst, src, pe);
    known_range<<<1, 128>>>(dst, src, pe);
    braced_grid<<<1, 128>>>(dst, src, pe);
    plain_grid<<<dim3{1, 1, 1}, 128>>>(dst, src, pe);
}

void launch_braced(char* dst, const char* src, int pe) {
    braced_grid<<<{1, 1, 1}, 128>>>(dst, src, pe);
}
