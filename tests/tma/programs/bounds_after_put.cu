// tma: kernel=send_then_mark expect=patch
// The usual bounds check comes after the last put, and can take away thread 32, which issues it.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

#define WORDS 20000

__global__ void send_then_mark(uint32_t *dst, const uint32_t *src, uint32_t *marks, int n, int pe,
                               int round)
{
  nvshmemx_uint32_put_nbi_block(dst + blockIdx.x * WORDS, src + blockIdx.x * WORDS, WORDS, pe);

  const int tid = blockIdx.x * blockDim.x + threadIdx.x;
  if (tid >= n) return;
  marks[tid] = pattern(pe, round, tid);
}

static void test()
{
  uint32_t *src = symmetric<uint32_t>(4 * WORDS);
  uint32_t *dst = symmetric<uint32_t>(4 * WORDS);
  uint32_t *marks = symmetric<uint32_t>(512);
  for (int round = 0; round < 3; round++) {
    const int n = 7 + 133 * round;
    fill(src, round);
    send_then_mark<<<4, 128>>>(dst, src, marks, n, partner(round), round);
    expect(dst, 4 * WORDS * sizeof(uint32_t), round);
    expect(marks, n * sizeof(uint32_t), round);
  }
}

int main() { return run_on_two_pes(test); }
