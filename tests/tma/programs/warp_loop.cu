// tma: kernel=stream_out expect=patch
// One warp, not the first, puts in a loop: on 3.7 each put_nbi leaves the staging tile in use.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

#define PIECES 16
#define PIECE_WORDS 12288

__global__ void stream_out(uint32_t *dst, uint32_t *src, int pe) {
    const int warp = threadIdx.x / 32;
    const int lane = threadIdx.x % 32;
    const size_t base = (size_t)blockIdx.x * PIECES * PIECE_WORDS;
    if (warp == 1) {
        for (int i = 0; i < PIECES; i++) {
            size_t at = base + i * PIECE_WORDS;
            nvshmemx_uint32_put_nbi_warp(dst + at, src + at, PIECE_WORDS, pe);
        }
        if (lane == 0) nvshmem_quiet();
        __syncwarp();
        src[base + PIECES * PIECE_WORDS - 1 - lane] = 0;
    }
}

static void test() {
    const size_t words = 4 * PIECES * PIECE_WORDS;
    uint32_t *src = symmetric<uint32_t>(words);
    uint32_t *dst = symmetric<uint32_t>(words);
    for (int round = 0; round < 4; round++) {
        fill(src, round);
        stream_out<<<4, 128>>>(dst, src, partner(round));
        expect(dst, words * sizeof(uint32_t), round);
    }
}

int main() { return run_on_two_pes(test); }
