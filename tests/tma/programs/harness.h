// Runs a test as two PEs on device 0, and checks the data that they exchange.
// It leaves out <nvshmemx.h>, so that a program can do without it.
//
// On one GPU a staged put lands within the time of a fence, so a program can pass although its
// patch lacks a drain. Passing does not replace a check of the patch's text.
#pragma once

#include <cuda_runtime.h>
#include <nvshmem.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/// Word `index` of what `pe` sends in `round`.
__host__ __device__ inline uint32_t pattern(int pe, int round, size_t index) {
    const uint32_t mixed = ((uint32_t)index + 1) * 2654435761u + (round * 2 + pe + 1) * 2246822519u;
    return mixed ^ (mixed >> 15);
}

namespace harness {

constexpr int time_limit_s = 30;
constexpr size_t guard_bytes = 256;
constexpr unsigned char poison = 0xA5;
constexpr int most_buffers = 16;

struct Buffer {
    unsigned char* data;
    size_t bytes;
};

static Buffer buffers[most_buffers];
static int buffer_count, comparisons, rank;
static __device__ unsigned failures_on_device;

inline void require(bool holds, const char* problem) {
    if (holds) return;
    fprintf(stderr, "FAIL: PE %d: %s\n", rank, problem);
    _exit(1);
}

inline void require_cuda(cudaError_t status) {
    require(status == cudaSuccess, cudaGetErrorName(status));
}

inline unsigned char pattern_byte(int pe, int round, size_t offset) {
    return (unsigned char)(pattern(pe, round, offset / 4) >> (offset % 4 * 8));
}

inline Buffer buffer_at(const void* data) {
    int i = 0;
    while (i < buffer_count && buffers[i].data != data) ++i;
    require(i < buffer_count, "the buffer does not come from symmetric()");
    return buffers[i];
}

}  // namespace harness

/// Fails the test, from device code, unless `holds`.
__device__ inline void verify(bool holds) {
    if (!holds) atomicAdd(&harness::failures_on_device, 1u);
}

/// Verifies `count` words from word `first` on, as thread `thread` of `threads`. It reads
/// backwards, because the end of a transfer is the last to arrive.
__device__ inline void verify_words(const uint32_t* buffer, size_t first, size_t count, int pe,
                                    int round, unsigned thread, unsigned threads) {
    const volatile uint32_t* words = buffer;
    for (size_t i = thread; i < count; i += threads) {
        const size_t index = first + count - 1 - i;
        verify(words[index] == pattern(pe, round, index));
    }
}

/// The PE that this one exchanges with. In odd rounds it is itself: two processes take turns on
/// the GPU, which hides late data, whereas the CTAs of one process really race.
inline int partner(int round) { return round % 2 == 0 ? 1 - harness::rank : harness::rank; }

/// Waits for the kernels of both PEs, and fails if a launch or a kernel did.
inline void meet() {
    harness::require_cuda(cudaGetLastError());
    harness::require_cuda(cudaDeviceSynchronize());
    nvshmem_barrier_all();
    harness::require_cuda(cudaDeviceSynchronize());
}

/// A poisoned symmetric array, with guard bytes on both sides.
template <typename T>
T* symmetric(size_t count) {
    using namespace harness;
    const size_t total = count * sizeof(T) + 2 * guard_bytes;
    unsigned char* start = (unsigned char*)nvshmem_malloc(total);
    require(start != nullptr && buffer_count < most_buffers, "no room for another buffer");
    (void)cudaGetLastError();  // NVSHMEM can leave an error that it has handled.
    require_cuda(cudaMemset(start, poison, total));
    buffers[buffer_count++] = Buffer{start + guard_bytes, count * sizeof(T)};
    meet();
    return (T*)(start + guard_bytes);
}

/// Symmetric signal words, all zero.
inline uint64_t* signals(size_t count) {
    uint64_t* words = symmetric<uint64_t>(count);
    harness::require_cuda(cudaMemset(words, 0, count * sizeof(uint64_t)));
    meet();
    return words;
}

/// Fills a whole buffer with this PE's pattern. Both PEs call it.
inline void fill(void* data, int round) {
    using namespace harness;
    const size_t bytes = buffer_at(data).bytes;
    unsigned char* host = (unsigned char*)malloc(bytes);
    for (size_t i = 0; i < bytes; ++i) host[i] = pattern_byte(rank, round, i);
    require_cuda(cudaMemcpy(data, host, bytes, cudaMemcpyHostToDevice));
    free(host);
    meet();
}

/// Checks that a buffer holds `bytes` of the partner's pattern, and poison everywhere else.
/// Then it poisons the buffer again. Both PEs call it.
inline void expect(void* data, size_t bytes, int round) {
    using namespace harness;
    meet();
    char problem[128];
    unsigned failures = 0;
    require_cuda(cudaMemcpyFromSymbol(&failures, failures_on_device, sizeof failures));
    snprintf(problem, sizeof problem, "round %d: %u checks failed on the device", round, failures);
    require(failures == 0, problem);

    const Buffer buffer = buffer_at(data);
    require(bytes <= buffer.bytes, "more bytes are expected than the buffer holds");
    const size_t total = buffer.bytes + 2 * guard_bytes;
    unsigned char* host = (unsigned char*)malloc(total);
    require_cuda(cudaMemcpy(host, buffer.data - guard_bytes, total, cudaMemcpyDeviceToHost));
    for (size_t i = 0; i < total; ++i) {
        const bool sent = i >= guard_bytes && i - guard_bytes < bytes;
        const int wanted = sent ? pattern_byte(partner(round), round, i - guard_bytes) : poison;
        if (host[i] == wanted) continue;
        snprintf(problem, sizeof problem, "round %d: byte %ld of %zu is 0x%02x, not 0x%02x", round,
                 (long)i - (long)guard_bytes, bytes, host[i], wanted);
        require(false, problem);
    }
    free(host);
    require_cuda(cudaMemset(buffer.data, poison, buffer.bytes));
    ++comparisons;
    meet();
}

namespace harness {

inline void run_pe(void (*test)(), const int id_pipe[2]) {
    alarm(time_limit_s);
    require_cuda(cudaSetDevice(0));
    nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
    if (rank == 0) {
        require(nvshmemx_get_uniqueid(&id) == 0, "NVSHMEM gives no unique ID");
        require(write(id_pipe[1], &id, sizeof id) == (ssize_t)sizeof id, "cannot send the ID");
    } else {
        require(read(id_pipe[0], &id, sizeof id) == (ssize_t)sizeof id, "cannot read the ID");
    }
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    nvshmemx_set_attr_uniqueid_args(rank, 2, &id, &attributes);
    require(nvshmemx_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes) == 0,
            "NVSHMEM does not start");
    test();
    meet();
    require(comparisons > 0, "the test compared nothing");
    for (int i = 0; i < buffer_count; ++i) nvshmem_free(buffers[i].data - guard_bytes);
    nvshmem_finalize();
}

inline void report(int pe, int status) {
    if (WIFEXITED(status))
        fprintf(stderr, "FAIL: PE %d exited with %d\n", pe, WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        fprintf(stderr, "FAIL: PE %d hung for %d s\n", pe, time_limit_s);
    else
        fprintf(stderr, "FAIL: PE %d died of signal %d\n", pe, WTERMSIG(status));
}

}  // namespace harness

/// Runs `test` in two child processes, and gives the exit code for `main`. CUDA does not survive
/// a fork, so nothing may call it first.
inline int run_on_two_pes(void (*test)()) {
    using namespace harness;
    setenv("NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME", "lo", 0);
    setenv("NVSHMEM_REMOTE_TRANSPORT", "none", 0);
    int id_pipe[2];
    require(pipe(id_pipe) == 0, "cannot make a pipe");
    pid_t children[2];
    for (rank = 0; rank < 2; ++rank) {
        children[rank] = fork();
        require(children[rank] >= 0, "cannot fork");
        if (children[rank] > 0) continue;
        run_pe(test, id_pipe);
        exit(0);
    }
    for (int running = 2; running > 0; --running) {
        int status = 0;
        const int pe = wait(&status) == children[0] ? 0 : 1;
        if (status == 0) continue;
        report(pe, status);
        if (running == 2) {
            kill(children[1 - pe], SIGKILL);  // It would wait for its partner until the alarm.
            wait(&status);
        }
        return 1;
    }
    puts("PASS");
    return 0;
}
