// tma: kernel=send_rows expect=patch
// Puts in a method and a lambda, whose returns do not leave the kernel; a launch in a lambda.
#include <nvshmem.h>
#include <nvshmemx.h>

#include "harness.h"

namespace {

constexpr int rows = 7;
constexpr size_t row_bytes = 40000;

struct Channel {
    char* remote;
    int pe;

    __device__ void write(size_t offset, const char* data, size_t bytes) const {
        if (bytes == 0) return;
        nvshmemx_putmem_nbi_block(remote + offset, data, bytes, pe);
    }
};

__device__ __forceinline__ bool is_leader() { return threadIdx.x == 0; }

__device__ void finish() {
    __syncthreads();
    if (is_leader()) nvshmem_quiet();
}

__global__ void send_rows(Channel channel, const char* src) {
    auto send_row = [&](int row) {
        if (row >= rows) return;
        channel.write(row * row_bytes, src + row * row_bytes, row_bytes);
    };
    send_row(2 * blockIdx.x);
    send_row(2 * blockIdx.x + 1);
    finish();
}

void test() {
    char* src = symmetric<char>(rows * row_bytes);
    char* dst = symmetric<char>(rows * row_bytes);
    const auto launch = [=](int pe) { send_rows<<<(rows + 1) / 2, 128>>>(Channel{dst, pe}, src); };
    for (int round = 0; round < 2; ++round) {
        fill(src, round);
        launch(partner(round));
        expect(dst, rows * row_bytes, round);
    }
}

}  // namespace

int main() { return run_on_two_pes(test); }
