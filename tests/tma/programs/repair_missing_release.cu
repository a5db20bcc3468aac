// tma: kernel=send_chunks expect=repair
// The kernel never releases, which breaks a later kernel on 3.7 and loses TMA from 3.8.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

constexpr size_t kBytes = 65536;

__global__ void send_chunks(char* dst, const char* src, int pe) {
  extern __shared__ __align__(16) char donation[];
  nvshmemx_give_smem(donation, nvshmemx_ask_smem(NVSHMEMX_SMEM_MINIMUM));
  __syncthreads();
  nvshmemx_putmem_nbi_block(dst + blockIdx.x * kBytes, src + blockIdx.x * kBytes, kBytes, pe);
}

// On 3.7 this inherits any registration left behind, and stages through memory that it lacks.
__global__ void bystander(char* dst, const char* src, int pe) {
  const size_t first = (blockIdx.x * 4 + threadIdx.x / 32) * 4096;
  nvshmemx_putmem_warp(dst + first, src + first, 4096, pe);
}

void test() {
  char* src = symmetric<char>(4 * kBytes);
  char* dst = symmetric<char>(4 * kBytes);
  for (int round = 0; round < 6; ++round) {
    fill(src, round);
    send_chunks<<<4, 128, nvshmemx_ask_smem(NVSHMEMX_SMEM_MINIMUM)>>>(dst, src, partner(round));
    expect(dst, 4 * kBytes, round);
    bystander<<<4, 128>>>(dst, src, partner(round));
    expect(dst, 4 * 4 * 4096, round);
  }
}

int main() { return run_on_two_pes(test); }
