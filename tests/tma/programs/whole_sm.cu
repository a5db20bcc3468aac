// tma: kernel=flood expect=patch flags=--donation=all
// All of an SM's shared memory is lent, but for the kernel's own static array.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

__global__ void flood(char* dst, const char* src, size_t bytes, int pe) {
    __shared__ int stamps[5];
    if (threadIdx.x < 5) stamps[threadIdx.x] = pe + threadIdx.x;
    nvshmemx_putmem_nbi_block(dst + blockIdx.x * bytes, src + blockIdx.x * bytes, bytes, pe);
    nvshmem_quiet();
    __syncthreads();
    verify(stamps[threadIdx.x % 5] == pe + threadIdx.x % 5);
}

static void test() {
    const size_t bytes = 600000;
    char* src = symmetric<char>(2 * bytes);
    char* dst = symmetric<char>(2 * bytes);
    for (int round = 0; round < 2; ++round) {
        fill(src, round);
        flood<<<2, 128>>>(dst, src, bytes, partner(round));
        expect(dst, 2 * bytes, round);
    }
}

int main() { return run_on_two_pes(test); }
