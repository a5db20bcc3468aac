// tma: kernel=relay expect=patch
// Two typed extern arrays that alias, one in a helper, with an odd byte count that varies.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

constexpr int kWords = 20000;
constexpr int kHeaderWords = 64;

__device__ unsigned char* tags() {
    extern __shared__ unsigned char raw[];
    return raw + kHeaderWords * sizeof(uint32_t);
}

__global__ void relay(uint32_t* dst, const uint32_t* src, int tag_count, int pe) {
    extern __shared__ uint32_t header[];
    if (threadIdx.x < kHeaderWords) header[threadIdx.x] = ~threadIdx.x;
    for (int i = threadIdx.x; i < tag_count; i += blockDim.x) tags()[i] = i % 251;
    __syncthreads();

    nvshmemx_uint32_put_block(dst + blockIdx.x * kWords, src + blockIdx.x * kWords, kWords, pe);

    const unsigned char* same_tags = reinterpret_cast<unsigned char*>(header + kHeaderWords);
    for (int i = threadIdx.x; i < tag_count; i += blockDim.x) verify(same_tags[i] == i % 251);
    if (threadIdx.x < kHeaderWords) verify(header[threadIdx.x] == ~threadIdx.x);
}

static void test() {
    // The size grows from launch to launch, so a limit that is raised only once falls short.
    const int tag_counts[] = {1, 1001, 30003};
    uint32_t* src = symmetric<uint32_t>(2 * kWords);
    uint32_t* dst = symmetric<uint32_t>(2 * kWords);
    for (int round = 0; round < 3; ++round) {
        const int count = tag_counts[round];
        fill(src, round);
        relay<<<2, 128, count > 0 ? kHeaderWords * sizeof(uint32_t) + count : 0>>>(dst, src, count,
                                                                                   partner(round));
        expect(dst, 2 * kWords * sizeof(uint32_t), round);
    }
}

int main() { return run_on_two_pes(test); }
