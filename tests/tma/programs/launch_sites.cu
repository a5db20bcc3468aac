// tma: kernel=scatter expect=patch
// Launches with two, three and four arguments: in several functions, a loop and an unbraced if.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

#define CUDA_CHECK(call)                                                        \
  do {                                                                          \
    cudaError_t err = (call);                                                   \
    if (err != cudaSuccess) {                                                   \
      fprintf(stderr, "FAIL: line %d: %s\n", __LINE__, cudaGetErrorName(err));  \
      exit(1);                                                                  \
    }                                                                           \
  } while (0)

constexpr int kBlocks = 4;
constexpr int kCount = 20000;

__global__ void scatter(float* dst, const float* src, int count, int pe);

void SendMaybeOnStream(float* dst, const float* src, int pe, cudaStream_t stream) {
  if (stream)
    scatter<<<kBlocks, 128, 0, stream>>>(dst, src, kCount, pe);
  else
    scatter<<<kBlocks, 128>>>(dst, src, kCount, pe);
  CUDA_CHECK(cudaGetLastError());
}

void SendInPieces(float* dst, const float* src, int pe) {
  for (int i = 0; i < kBlocks; ++i)
    scatter<<<1, 64, 0>>>(dst + i * kCount, src + i * kCount, kCount, pe);
}

__global__ void scatter(float* dst, const float* src, int count, int pe) {
  nvshmemx_float_put_block(dst + blockIdx.x * count, src + blockIdx.x * count, count, pe);
}

void Test() {
  float* src = symmetric<float>(kBlocks * kCount);
  float* dst = symmetric<float>(kBlocks * kCount);
  cudaStream_t stream;
  CUDA_CHECK(cudaStreamCreate(&stream));
  for (int round = 0; round < 5; ++round) {
    const int pe = partner(round);
    fill(src, round);
    // The launches that follow must not depend on this one, which never runs.
    if (round < 0) scatter<<<1, 64>>>(dst, src, 0, pe);
    switch (round) {
      case 0: SendInPieces(dst, src, pe); break;
      case 1: SendMaybeOnStream(dst, src, pe, stream); break;
      case 2: SendMaybeOnStream(dst, src, pe, nullptr); break;
      case 3:
        scatter<<<dim3(kBlocks), dim3(96), 0,
                  stream>>>(dst, src, kCount, pe);
        break;
      default:
        scatter<<<kBlocks, 1024>>>(dst, src, kCount, pe);
    }
    expect(dst, kBlocks * kCount * sizeof(float), round);
  }
  CUDA_CHECK(cudaStreamDestroy(stream));
}

int main() { return run_on_two_pes(Test); }
