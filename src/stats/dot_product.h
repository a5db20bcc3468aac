#pragma once

#include <array>
#include <span>

namespace shmemtune {

/// Over the length of `left`. It keeps several sums, since one would wait for each addition.
inline double dot_product(std::span<const double> left, std::span<const double> right) {
    std::array<double, 4> sums{};
    std::size_t i = 0;
    for (; i + sums.size() <= left.size(); i += sums.size()) {
        sums[0] += left[i] * right[i];
        sums[1] += left[i + 1] * right[i + 1];
        sums[2] += left[i + 2] * right[i + 2];
        sums[3] += left[i + 3] * right[i + 3];
    }
    for (; i < left.size(); ++i) sums[0] += left[i] * right[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

}  // namespace shmemtune
