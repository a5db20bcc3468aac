// tma: kernel=pull expect=patch since=3.8.0
// The _attr form of the collective launch, whose config never mentions shared memory.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

__global__ void pull(double *local, const double *remote, size_t n, int pe) {
    nvshmemx_double_get_nbi_block(local + blockIdx.x * n, remote + blockIdx.x * n, n, pe);
    if (threadIdx.x == 0) nvshmem_quiet();
}

static int launch_pull(double *local, const double *remote, size_t n, int pe) {
    nvshmemx_collective_launch_attr_t attr = {};
    attr.cuda_config.gridDim = dim3(4);
    attr.cuda_config.blockDim = dim3(128);
    void *args[] = {&local, &remote, &n, &pe};
    return nvshmemx_collective_launch_attr(&attr, (const void *)pull, args);
}

static void test() {
    double *remote = symmetric<double>(4 * 10000);
    double *local = symmetric<double>(4 * 10000);
    for (int round = 0; round < 3; round++) {
        const size_t n = round < 2 ? 10000 : 777;
        fill(remote, round);
        harness::require(launch_pull(local, remote, n, partner(round)) == 0, "the launch failed");
        expect(local, 4 * n * sizeof(double), round);
    }
}

int main() { return run_on_two_pes(test); }
