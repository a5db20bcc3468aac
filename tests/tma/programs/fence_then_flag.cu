// tma: kernel=pipeline expect=patch
// In a loop, thread 0 fences and raises a flag after a block put, and another CTA reads at once.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

constexpr int kBlocks = 16;
constexpr int kStages = 4;
constexpr int kWords = 8000;

__global__ void pipeline(uint32_t* dst, const uint32_t* src, uint64_t* flags, int pe, int round) {
  const int next = (blockIdx.x + 1) % gridDim.x;
  for (int stage = 0; stage < kStages; ++stage) {
    const int at = (blockIdx.x * kStages + stage) * kWords;
    const uint64_t ticket = round * kStages + stage + 1;
    nvshmemx_put32_nbi_block(dst + at, src + at, kWords, pe);
    __syncthreads();
    if (0 == threadIdx.x) {
      nvshmem_fence();
      nvshmem_uint64_p(&flags[blockIdx.x], ticket, pe);
    }
    nvshmem_uint64_wait_until(&flags[next], NVSHMEM_CMP_GE, ticket);
    verify_words(dst, (next * kStages + stage) * kWords, kWords, pe, round, threadIdx.x, blockDim.x);
  }
}

void test() {
  const size_t words = kBlocks * kStages * kWords;
  uint32_t* src = symmetric<uint32_t>(words);
  uint32_t* dst = symmetric<uint32_t>(words);
  uint64_t* flags = signals(kBlocks);
  for (int round = 0; round < 8; ++round) {
    fill(src, round);
    pipeline<<<kBlocks, 128>>>(dst, src, flags, partner(round), round);
    expect(dst, words * sizeof(uint32_t), round);
  }
}

int main() { return run_on_two_pes(test); }
