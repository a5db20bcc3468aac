// tma: kernel=mark_and_send expect=patch
// The usual bounds check, which splits a warp, stands around the only put, by one thread a CTA.
#include <nvshmem.h>

#include "harness.h"

__global__ void mark_and_send(uint32_t *dst, const uint32_t *src, uint32_t *marks, int n, int pe,
                              int round) {
    int tid = blockIdx.x * blockDim.x + threadIdx.x;
    if (tid < n) {
        marks[tid] = pattern(pe, round, tid);
        if (threadIdx.x == 0) {
            int count = min(n - tid, (int)blockDim.x);
            nvshmem_uint32_put(dst + tid, src + tid, count, pe);
        }
    }
}

static void test() {
    const int counts[] = {1000, 516, 777};
    uint32_t *src = symmetric<uint32_t>(1024);
    uint32_t *dst = symmetric<uint32_t>(1024);
    uint32_t *marks = symmetric<uint32_t>(1024);
    for (int round = 0; round < 3; round++) {
        fill(src, round);
        mark_and_send<<<4, 256>>>(dst, src, marks, counts[round], partner(round), round);
        expect(dst, counts[round] * sizeof(uint32_t), round);
        expect(marks, counts[round] * sizeof(uint32_t), round);
    }
}

int main() { return run_on_two_pes(test); }
