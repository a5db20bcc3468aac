// tma: kernel=transfer expect=patch
// A template in a namespace, with a templated launcher, and explicit and deduced arguments.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

namespace comm {
namespace detail {

template <typename T, bool Blocking = true>
__global__ void transfer(T *dst, const T *src, size_t count, int pe) {
  const size_t first = blockIdx.x * count;
  if constexpr (Blocking) {
    nvshmemx_putmem_block(dst + first, src + first, count * sizeof(T), pe);
  } else {
    nvshmemx_putmem_nbi_block(dst + first, src + first, count * sizeof(T), pe);
    nvshmem_quiet();
  }
}

} // namespace detail

template <typename T, bool Blocking>
void launchTransfer(void *dst, const void *src, size_t bytes, int pe) {
  detail::transfer<T, Blocking><<<4, 128>>>((T *)dst, (const T *)src, bytes / 4 / sizeof(T), pe);
}

} // namespace comm

static void test() {
  constexpr size_t bytes = 4 * 80000;
  short *src = symmetric<short>(bytes / 2);
  short *dst = symmetric<short>(bytes / 2);
  for (int round = 0; round < 5; ++round) {
    const int pe = partner(round);
    fill(src, round);
    if (round == 0) {
      comm::launchTransfer<float, true>(dst, src, bytes, pe);
    } else if (round == 1) {
      comm::launchTransfer<float, false>(dst, src, bytes, pe);
    } else if (round == 2) {
      comm::launchTransfer<int4, false>(dst, src, bytes, pe);
    } else if (round == 3) {
      comm::detail::transfer<char, false><<<2, 64>>>((char *)dst, (char *)src, bytes / 2, pe);
    } else {
      comm::detail::transfer<<<1, 256>>>(dst, src, bytes / 2, pe);
    }
    expect(dst, bytes, round);
  }
}

int main() { return run_on_two_pes(test); }
