// tma: kernel=step expect=patch
// A cooperative grid sized by occupancy, where one thread quiets for all after grid.sync().
#include <cooperative_groups.h>
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

namespace cg = cooperative_groups;

#define CUDA_CHECK(call) harness::require_cuda(call)

constexpr int kThreads = 128;
constexpr int kRows = 600;
constexpr int kRowWords = 2048;

__global__ void __launch_bounds__(kThreads)
step(uint32_t* dst, uint32_t* src, uint64_t* done, int pe, int round) {
  cg::grid_group grid = cg::this_grid();
  for (int row = blockIdx.x; row < kRows; row += gridDim.x)
    nvshmemx_uint32_put_nbi_block(dst + row * kRowWords, src + row * kRowWords, kRowWords, pe);
  grid.sync();
  if (grid.thread_rank() == 0) {
    nvshmem_quiet();
    nvshmemx_signal_op(done, round + 1, NVSHMEM_SIGNAL_SET, pe);
    nvshmem_signal_wait_until(done, NVSHMEM_CMP_EQ, round + 1);
  }
  grid.sync();
  verify_words(dst, 0, kRows * kRowWords, pe, round, grid.thread_rank(), grid.size());
}

void test() {
  uint32_t* src = symmetric<uint32_t>(kRows * kRowWords);
  uint32_t* dst = symmetric<uint32_t>(kRows * kRowWords);
  uint64_t* done = signals(1);
  int sms = 0, blocks_per_sm = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, step, kThreads, 0));
  for (int round = 0; round < 4; ++round) {
    int pe = partner(round);
    void* args[] = {&dst, &src, &done, &pe, &round};
    fill(src, round);
    CUDA_CHECK(cudaLaunchCooperativeKernel((void*)step, sms * blocks_per_sm, kThreads, args));
    expect(dst, kRows * kRowWords * sizeof(uint32_t), round);
  }
}

int main() { return run_on_two_pes(test); }
