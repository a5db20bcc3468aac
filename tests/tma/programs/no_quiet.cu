// tma: kernel=Push expect=patch
// CRLF line endings, and a kernel that leaves completion to a quiet on the stream.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

#define checkCudaErrors(value) harness::require_cuda(value)

__global__ void Push(long* pDst, const long* pSrc, int nCount, int nPeer)
{
    const int nFirst = blockIdx.x * nCount;
    nvshmemx_long_put_nbi_block(pDst + nFirst, pSrc + nFirst, nCount, nPeer);
}

void Test()
{
    // More CTAs than fit at once, so that a later one inherits an earlier one's shared memory.
    const int nBlocks = 1000;
    const int nCount = 512;
    long* pSrc = symmetric<long>(nBlocks * nCount);
    long* pDst = symmetric<long>(nBlocks * nCount);
    cudaStream_t stream;
    checkCudaErrors(cudaStreamCreate(&stream));
    for (int nRound = 0; nRound < 2; nRound++)
    {
        fill(pSrc, nRound);
        Push<<<nBlocks, 64, 0, stream>>>(pDst, pSrc, nCount, partner(nRound));
        nvshmemx_quiet_on_stream(stream);
        expect(pDst, nBlocks * nCount * sizeof(long), nRound);
    }
    checkCudaErrors(cudaStreamDestroy(stream));
}

int main()
{
    return run_on_two_pes(Test);
}
