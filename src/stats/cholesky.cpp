#include "stats/cholesky.h"

#include <array>
#include <cmath>

namespace shmemtune {

// Several sums at once, since one would wait for each addition.
double dot_product(std::span<const double> left, std::span<const double> right) {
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

std::optional<Cholesky> Cholesky::of(std::vector<double> triangle) {
    Cholesky factor;
    factor.triangle_ = std::move(triangle);
    const std::span<double> all = factor.triangle_;
    for (std::size_t row = 0, start = 0; start < all.size(); start += ++row) {
        const std::span<double> before_diagonal = all.subspan(start, row);
        factor.whiten(before_diagonal);
        const double rest = all[start + row] - dot_product(before_diagonal, before_diagonal);
        if (!(rest > 0)) return std::nullopt;
        all[start + row] = std::sqrt(rest);
        factor.log_determinant_ += std::log(rest);
    }
    return factor;
}

void Cholesky::whiten(std::span<double> values) const {
    const std::span<const double> all = triangle_;
    for (std::size_t row = 0, start = 0; row < values.size(); start += ++row)
        values[row] =
            (values[row] - dot_product(all.subspan(start, row), values)) / all[start + row];
}

}  // namespace shmemtune
