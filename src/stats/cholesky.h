#pragma once

#include <optional>
#include <span>
#include <vector>

namespace shmemtune {

/// The lower triangle L of a covariance matrix L L'.
class Cholesky {
public:
    /// From the matrix's lower triangle, row after row. None unless it is positive definite.
    static std::optional<Cholesky> of(std::vector<double> triangle);

    /// Solves L x = values, in place, which makes correlated values independent.
    void whiten(std::span<double> values) const;

    [[nodiscard]] double log_determinant() const { return log_determinant_; }

private:
    std::vector<double> triangle_;
    double log_determinant_ = 0;
};

}  // namespace shmemtune
