// tma: kernel=exchange expect=patch
// A collective launch of the largest grid that its query allows, which the donation shrinks.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

#define NVSHMEM_CHECK(stmt)                                                \
    do {                                                                   \
        int result = (stmt);                                               \
        if (result != 0) {                                                 \
            fprintf(stderr, "FAIL: line %d: error %d\n", __LINE__, result); \
            exit(1);                                                       \
        }                                                                  \
    } while (0)

#define CHUNK 1024

__global__ void exchange(int *dst, const int *src, int nchunks, int peer) {
    for (int c = blockIdx.x; c < nchunks; c += gridDim.x) {
        nvshmemx_int_put_nbi_block(dst + c * CHUNK, src + c * CHUNK, CHUNK, peer);
    }
}

static void test() {
    int nchunks = 1000;
    int *src = symmetric<int>(nchunks * CHUNK);
    int *dst = symmetric<int>(nchunks * CHUNK);
    int peer = 0, gridsize = 0;
    void *args[] = {&dst, &src, &nchunks, &peer};
    NVSHMEM_CHECK(nvshmemx_collective_launch_query_gridsize((const void *)exchange, 128, args, 0,
                                                            &gridsize));
    for (int round = 0; round < 2; round++) {
        peer = partner(round);
        fill(src, round);
        NVSHMEM_CHECK(nvshmemx_collective_launch((const void *)exchange, gridsize, 128, args, 0, 0));
        expect(dst, nchunks * CHUNK * sizeof(int), round);
    }
}

int main() { return run_on_two_pes(test); }
