// tma: kernel=spread<false> expect=patch
// One instance puts from every warp at once, and must stay unregistered.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

constexpr size_t share = 16384;

template <bool ByWarp>
__global__ void spread(char* dst, const char* src, int pe) {
    if (ByWarp) {
        const size_t first = threadIdx.x / 32 * share;
        nvshmemx_putmem_nbi_warp(dst + first, src + first, share, pe);
    } else {
        nvshmemx_putmem_nbi_block(dst, src, 8 * share, pe);
    }
    __syncthreads();
    if (threadIdx.x == 0) nvshmem_quiet();
}

static void test() {
    char* src = symmetric<char>(8 * share);
    char* dst = symmetric<char>(8 * share);
    for (int round = 0; round < 4; ++round) {
        fill(src, round);
        if (round < 2) {
            spread<false><<<1, 256>>>(dst, src, partner(round));
        } else {
            spread<true><<<1, 256>>>(dst, src, partner(round));
        }
        expect(dst, 8 * share, round);
    }
}

int main() { return run_on_two_pes(test); }
