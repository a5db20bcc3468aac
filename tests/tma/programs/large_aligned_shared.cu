// tma: kernel=buffered expect=patch
// 96 KiB of dynamic shared memory, aligned to 128 bytes, whose limit another function has set.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

#define CUDA_CHECK(call) harness::require_cuda(call)

constexpr int kWords = 24576;
constexpr size_t kSharedBytes = kWords * sizeof(uint32_t);

__global__ void buffered(uint32_t* dst, const uint32_t* src, uint32_t* kept, int pe, int round) {
  // With -rdc the linker ignores the extern array's alignment, and starts it where this one ends.
  __shared__ __align__(128) char note[128];
  extern __shared__ __align__(128) uint32_t cache[];
  const int first = blockIdx.x * kWords;
  if (threadIdx.x < 128) note[threadIdx.x] = round;
  for (int i = threadIdx.x; i < kWords; i += blockDim.x) cache[i] = pattern(pe, round, first + i);

  nvshmemx_uint32_put_nbi_block(dst + first, src + first, kWords, pe);
  nvshmem_quiet();
  __syncthreads();

  // Volatile, or the compiler would answer from the declared alignment.
  volatile size_t address = __cvta_generic_to_shared(cache);
  verify(address % 128 == 0 && note[threadIdx.x % 128] == round);
  for (int i = threadIdx.x; i < kWords; i += blockDim.x) kept[first + i] = cache[i];
}

void configure() {
  CUDA_CHECK(cudaFuncSetAttribute(buffered, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  kSharedBytes));
  CUDA_CHECK(cudaFuncSetAttribute(buffered, cudaFuncAttributePreferredSharedMemoryCarveout, 100));
}

void test() {
  uint32_t* src = symmetric<uint32_t>(3 * kWords);
  uint32_t* dst = symmetric<uint32_t>(3 * kWords);
  uint32_t* kept = symmetric<uint32_t>(3 * kWords);
  configure();
  for (int round = 0; round < 2; ++round) {
    fill(src, round);
    buffered<<<3, 256, kSharedBytes>>>(dst, src, kept, partner(round), round);
    expect(dst, 3 * kSharedBytes, round);
    expect(kept, 3 * kSharedBytes, round);
  }
}

int main() { return run_on_two_pes(test); }
