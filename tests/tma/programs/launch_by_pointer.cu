// tma: kernel=fetch expect=patch
// cudaLaunchKernel, by name and through a local pointer, of a get whose data is read at once.
#include <nvshmem.h>
#include <nvshmemx.h>
#include "harness.h"

#define gpuErrchk(ans) { gpuAssert((ans), __LINE__); }
inline void gpuAssert(cudaError_t code, int line)
{
	if (code != cudaSuccess) {
		fprintf(stderr, "FAIL: line %d: %s\n", line, cudaGetErrorName(code));
		exit(1);
	}
}

__global__ void fetch(uint32_t *dst, const uint32_t *src, size_t n, int pe, int round)
{
	size_t first = blockIdx.x * n;

	nvshmemx_get32_block(dst + first, src + first, n, pe);
	verify_words(dst, first, n, pe, round, threadIdx.x, blockDim.x);
}

static void test()
{
	uint32_t *src = symmetric<uint32_t>(3 * 30000);
	uint32_t *dst = symmetric<uint32_t>(3 * 30000);
	void *fn = (void *)fetch;

	for (int round = 0; round < 4; round++) {
		size_t n = round == 2 ? 1001 : 30000;
		int pe = partner(round);
		void *args[] = { &dst, &src, &n, &pe, &round };

		fill(src, round);
		if (round < 3) {
			gpuErrchk(cudaLaunchKernel(fn, dim3(3), dim3(192), args, 0, NULL));
		} else {
			gpuErrchk(cudaLaunchKernel((void *)&fetch, dim3(3), dim3(64), args, 0, NULL));
		}
		expect(dst, 3 * n * sizeof(uint32_t), round);
	}
}

int main()
{
	return run_on_two_pes(test);
}
