// tma: kernel=send_chunks expect=patch
// The plain case: a two-argument launch, no error macro, no <nvshmemx.h>, aligned and odd sizes.
#include <nvshmem.h>

#include "harness.h"

__global__ void send_chunks(char *dst, const char *src, size_t bytes, int pe) {
    size_t offset = blockIdx.x * bytes;
    nvshmemx_putmem_nbi_block(dst + offset, src + offset, bytes, pe);
    nvshmem_quiet();
}

static void test() {
    const size_t sizes[] = {200000, 200000, 16, 4099, 65544, 0};
    char *src = symmetric<char>(8 * 200000);
    char *dst = symmetric<char>(8 * 200000);
    for (int round = 0; round < 6; round++) {
        fill(src, round);
        send_chunks<<<8, 256>>>(dst, src, sizes[round], partner(round));
        expect(dst, 8 * sizes[round], round);
    }
}

int main() { return run_on_two_pes(test); }
