#include "stats/least_squares.h"

#include <cmath>
#include <numeric>

#include "stats/dot_product.h"

namespace shmemtune {
namespace {

void remove_component(std::vector<double>& from, const std::vector<double>& direction) {
    const double share = dot_product(from, direction) / dot_product(direction, direction);
    for (std::size_t i = 0; i < from.size(); ++i) from[i] -= share * direction[i];
}

/// What no blend of the other columns gives of the last. None if any adds nothing to those before.
std::optional<std::vector<double>> own_part_of_last(std::vector<std::vector<double>> columns) {
    constexpr double least_own_share = 1e-12;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const double whole = dot_product(columns[i], columns[i]);
        for (std::size_t j = 0; j < i; ++j) remove_component(columns[i], columns[j]);
        if (!(dot_product(columns[i], columns[i]) > least_own_share * whole)) return std::nullopt;
    }
    return columns.back();
}

}  // namespace

std::optional<LeastSquares> LeastSquares::of(const std::vector<std::vector<double>>& columns,
                                             std::span<const double> deviations) {
    LeastSquares solved;
    for (std::size_t term = 0; term < columns.size(); ++term) {
        std::vector<std::vector<double>> scaled = columns;
        for (std::vector<double>& column : scaled) {
            for (std::size_t i = 0; i < column.size(); ++i) column[i] /= deviations[i];
        }
        std::swap(scaled[term], scaled.back());
        auto own = own_part_of_last(std::move(scaled));
        if (!own) return std::nullopt;
        const double squares = dot_product(*own, *own);
        for (std::size_t i = 0; i < own->size(); ++i) (*own)[i] /= squares * deviations[i];
        solved.weights_.push_back(std::move(*own));
        solved.errors_.push_back(1 / std::sqrt(squares));
    }
    return solved;
}

double LeastSquares::coefficient(std::size_t term, std::span<const double> values) const {
    return dot_product(weights_[term], values);
}

}  // namespace shmemtune
