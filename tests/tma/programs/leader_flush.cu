// tma: kernel=produce expect=patch
// A put from shared memory with no proxy fence, and a flush by the last thread before its reuse.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

static const int kTileWords = 8192;
static const int kSteps = 2;
// Enough to queue up at the copy engines: a lone copy ends before its tile is written again.
static const int kBlocks = 512;

__global__ void produce(uint32_t* dst, int pe, int round)
{
    __shared__ __align__(16) uint32_t tile[kTileWords];
    const int me = nvshmem_my_pe();

    for (int step = 0; step < kSteps; ++step)
    {
        const int first = (blockIdx.x * kSteps + step) * kTileWords;
        // Backwards, to overwrite first what a copy in flight reads last.
        for (int i = kTileWords - 1 - threadIdx.x; i >= 0; i -= blockDim.x)
        {
            tile[i] = pattern(me, round, first + i);
        }
        __syncthreads();
        nvshmemx_putmem_nbi_block(dst + first, tile, sizeof(tile), pe);
        if (threadIdx.x == blockDim.x - 1)
        {
            nvshmemx_flush();
        }
        __syncthreads();
    }
}

static void test()
{
    const size_t words = kBlocks * kSteps * kTileWords;
    uint32_t* dst = symmetric<uint32_t>(words);
    for (int round = 0; round < 2; ++round)
    {
        produce<<<kBlocks, 256>>>(dst, partner(round), round);
        expect(dst, words * sizeof(uint32_t), round);
    }
}

int main()
{
    return run_on_two_pes(test);
}
