#pragma once

#include "session.cuh"

/// Bytes past a transfer that must stay as they were.
constexpr std::size_t guard_bytes = 256;

/// Never 0, which is what cleared memory holds.
__device__ __forceinline__ unsigned char pattern_at(std::size_t offset, unsigned epoch) {
    const std::uint64_t mixed =
        (offset / 8 + 1) * 0x9e3779b97f4a7c15ULL + epoch * 0xd1b54a32d192ed03ULL;
    return static_cast<unsigned char>((mixed ^ mixed >> 29) >> offset % 8 * 8) | 1;
}

/// The pattern starts again every `stride` bytes, so that a rotated source holds the same data.
__global__ void fill_pattern(char* data, std::size_t bytes, std::size_t stride, unsigned epoch) {
    const std::size_t step = std::size_t(gridDim.x) * blockDim.x;
    for (std::size_t i = std::size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < bytes; i += step) {
        data[i] = pattern_at(i < stride ? i : i % stride, epoch);
    }
}

/// A direct put repeats the first `tile` bytes of each share. Otherwise `tile` is 0.
__global__ void count_wrong(const char* data, std::size_t bytes, std::size_t share,
                            std::size_t tile, unsigned epoch, unsigned long long* wrong) {
    const std::size_t step = std::size_t(gridDim.x) * blockDim.x;
    unsigned found = 0;
    for (std::size_t i = std::size_t(blockIdx.x) * blockDim.x + threadIdx.x;
         i < bytes + guard_bytes; i += step) {
        const std::size_t from = tile == 0 ? i : i - i % share + i % share % tile;
        found += static_cast<unsigned char>(data[i]) != (i < bytes ? pattern_at(from, epoch) : 0);
    }
    if (found > 0) atomicAdd(wrong, static_cast<unsigned long long>(found));
}

__global__ void count_other_than(const std::uint64_t* words, std::size_t count,
                                 std::uint64_t expected, unsigned long long* wrong) {
    const std::size_t step = std::size_t(gridDim.x) * blockDim.x;
    for (std::size_t i = std::size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += step) {
        if (words[i] != expected) atomicAdd(wrong, 1ULL);
    }
}

__global__ void tell_peer(std::uint64_t* mailbox, std::uint64_t value, int peer) {
    nvshmem_uint64_p(mailbox, value, peer);
    nvshmem_quiet();
}

inline int ctas_to_cover(std::size_t items) {
    return static_cast<int>(std::min<std::size_t>(items / 1024 + 1, 1024));
}

inline void fill(char* data, std::size_t bytes, std::size_t stride, unsigned epoch) {
    fill_pattern<<<ctas_to_cover(bytes), 1024>>>(data, bytes, stride, epoch);
}

inline unsigned long long wrong_bytes(const Session& session, const char* data, std::size_t bytes,
                                      unsigned epoch, std::size_t share = 0, std::size_t tile = 0) {
    return session.count([&] {
        count_wrong<<<ctas_to_cover(bytes), 1024>>>(data, bytes, share, tile, epoch, session.tally);
    });
}

inline unsigned long long wrong_words(const Session& session, const std::uint64_t* words,
                                      std::size_t count, std::uint64_t expected) {
    return session.count([&] {
        count_other_than<<<ctas_to_cover(count), 1024>>>(words, count, expected, session.tally);
    });
}
