// tma: kernel=drip expect=patch
// One thread runs a loop of put_nbi, which on 3.7 reuses a busy staging tile.
#include <nvshmem.h>
#include "harness.h"

__global__ void drip(char *dst, const char *src, int pieces, size_t bytes, int pe)
{
	if (!threadIdx.x) {
		for (int i = 0; i < pieces; i++)
			nvshmem_putmem_nbi(dst + (blockIdx.x * pieces + i) * bytes,
					   src + (blockIdx.x * pieces + i) * bytes, bytes, pe);
		nvshmem_quiet();
	}
}

static void test()
{
	char *src = symmetric<char>(2 * 8 * 32768);
	char *dst = symmetric<char>(2 * 8 * 32768);

	for (int round = 0; round < 4; round++) {
		size_t bytes = round == 2 ? 1000 : 32768;

		fill(src, round);
		drip<<<2, 64>>>(dst, src, 8, bytes, partner(round));
		expect(dst, 2 * 8 * bytes, round);
	}
}

int main()
{
	return run_on_two_pes(test);
}
