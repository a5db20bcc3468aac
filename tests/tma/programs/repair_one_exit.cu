// tma: kernel=send_chunks expect=repair
// The release is there, but CTAs with nothing to send return without it.
#include <nvshmem.h>
#include <nvshmemx.h>
#include "harness.h"

#define BYTES 65536

__global__ void send_chunks(char *dst, const char *src, unsigned chunks, size_t lent, int pe)
{
	extern __shared__ int4 pool[];

	nvshmemx_give_smem(pool, lent);
	__syncthreads();
	if (blockIdx.x >= chunks)
		return;

	nvshmemx_putmem_nbi_block(dst + blockIdx.x * BYTES, src + blockIdx.x * BYTES, BYTES, pe);
	nvshmem_quiet();
	__syncthreads();
	nvshmemx_release_smem();
}

/* On 3.7 this inherits any registration left behind, and stages through memory that it lacks. */
__global__ void bystander(char *dst, const char *src, int pe)
{
	size_t first = (blockIdx.x * 4 + threadIdx.x / 32) * 4096;

	nvshmemx_putmem_warp(dst + first, src + first, 4096, pe);
}

static void test()
{
	char *src = symmetric<char>(4 * BYTES);
	char *dst = symmetric<char>(4 * BYTES);
	size_t lent = nvshmemx_ask_smem(NVSHMEMX_SMEM_RECOMMENDED);

	cudaFuncSetAttribute(send_chunks, cudaFuncAttributeMaxDynamicSharedMemorySize, lent);
	for (int round = 0; round < 5; round++) {
		fill(src, round);
		send_chunks<<<4, 128, lent>>>(dst, src, round, lent, partner(round));
		expect(dst, round * BYTES, round);
		bystander<<<4, 128>>>(dst, src, partner(round));
		expect(dst, 4 * 4 * 4096, round);
	}
}

int main()
{
	return run_on_two_pes(test);
}
