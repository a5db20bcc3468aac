#include "stats/cholesky.h"

#include <cmath>

#include "stats/dot_product.h"

namespace shmemtune {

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
