// tma: kernel=send_tail expect=patch
// Whole CTAs return before, between and after the puts; a later kernel suffers a missed release.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

constexpr size_t kChunk = 32768;

__global__ void send_tail(char* dst, const char* src, size_t total, bool wait, int pe) {
  if (pe >= nvshmem_n_pes()) return;
  const size_t first = blockIdx.x * 2 * kChunk;
  if (first >= total) {
    return;
  }
  const size_t left = total - first;
  nvshmemx_putmem_nbi_block(dst + first, src + first, left < kChunk ? left : kChunk, pe);
  if (left <= kChunk) return;

  const size_t rest = left < 2 * kChunk ? left - kChunk : kChunk;
  nvshmemx_putmem_nbi_block(dst + first + kChunk, src + first + kChunk, rest, pe);
  if (!wait)
    return;
  else
    nvshmem_quiet();
}

// On 3.7 this inherits any registration left behind, and stages through memory that it lacks.
__global__ void bystander(char* dst, const char* src, int pe) {
  const size_t first = (blockIdx.x * 4 + threadIdx.x / 32) * 4096;
  nvshmemx_putmem_warp(dst + first, src + first, 4096, pe);
}

void test() {
  const size_t totals[] = {5 * kChunk, 8 * kChunk, 3 * kChunk + 5, 0};
  char* src = symmetric<char>(8 * kChunk);
  char* dst = symmetric<char>(8 * kChunk);
  for (int round = 0; round < 4; ++round) {
    fill(src, round);
    send_tail<<<6, 128>>>(dst, src, totals[round], round == 1, partner(round));
    expect(dst, totals[round], round);
    bystander<<<6, 128>>>(dst, src, partner(round));
    expect(dst, 6 * 4 * 4096, round);
  }
}

int main() { return run_on_two_pes(test); }
