// tma: kernel=putAndSignal expect=patch
// cudaLaunchKernelEx with a config struct, and put-signals whose receiver reads at once.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

inline cudaError_t checkCuda(cudaError_t result)
{
    harness::require_cuda(result);
    return result;
}

const int numBlocks = 4;
const int numWords = 24000;

__global__ void putAndSignal(uint32_t* dst, uint32_t* src, uint64_t* arrived, int pe, int round)
{
    const int mine = blockIdx.x * numWords;
    const int half = numWords / 2;
    nvshmemx_uint32_put_signal_nbi_block(dst + mine, src + mine, half, arrived + blockIdx.x, 1,
                                         NVSHMEM_SIGNAL_ADD, pe);
    nvshmemx_uint32_put_signal_block(dst + mine + half, src + mine + half, half,
                                     arrived + blockIdx.x, 1, NVSHMEM_SIGNAL_ADD, pe);
    src[mine + numWords - 1 - threadIdx.x] = 0;

    const int next = (blockIdx.x + 1) % gridDim.x;
    if (threadIdx.x == 0)
    {
        nvshmem_signal_wait_until(arrived + next, NVSHMEM_CMP_GE, 2 * (round + 1));
    }
    __syncthreads();
    verify_words(dst, next * numWords, numWords, pe, round, threadIdx.x, blockDim.x);
}

void test()
{
    uint32_t* src = symmetric<uint32_t>(numBlocks * numWords);
    uint32_t* dst = symmetric<uint32_t>(numBlocks * numWords);
    uint64_t* arrived = signals(numBlocks);

    cudaLaunchConfig_t config = {};
    config.gridDim = numBlocks;
    config.blockDim = 256;
    config.dynamicSmemBytes = 0;
    for (int round = 0; round < 6; ++round)
    {
        fill(src, round);
        checkCuda(cudaLaunchKernelEx(&config, putAndSignal, dst, src, arrived, partner(round), round));
        expect(dst, numBlocks * numWords * sizeof(uint32_t), round);
    }
}

int main()
{
    return run_on_two_pes(test);
}
