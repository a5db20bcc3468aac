#pragma once

#include <optional>
#include <vector>

#include "experiment/search/surface_shape.h"
#include "stats/cholesky.h"

namespace shmemtune::tune {

/// What the fit needs of a candidate's launches.
struct Reading {
    Place place;
    double log_cost;  ///< Their mean.
    double launches;
    double scatter;  ///< The sum of their squared distances from that mean.
    bool is_barred;
};

/// Of a true log cost.
struct Forecast {
    double mean;
    double variance;
};

/// A Gaussian process of one shape, through the readings.
class CostFit {
public:
    /// None if rounding defeats it.
    static std::optional<CostFit> of(SurfaceShape shape, const std::vector<Reading>& readings);

    [[nodiscard]] const SurfaceShape& shape() const { return shape_; }
    [[nodiscard]] double log_likelihood() const { return log_likelihood_; }
    [[nodiscard]] Forecast forecast(const Place& place) const;

private:
    explicit CostFit(SurfaceShape shape) : shape_(std::move(shape)) {}

    /// With each reading so far, of an extended place.
    void add_covariances(const Place& place, std::vector<double>& covariances) const;
    [[nodiscard]] double prior_covariance(const Place& left, const Place& right) const;

    SurfaceShape shape_;
    std::vector<Place> places_;
    double centre_ = 0;
    double own_variance_ = 0;
    Cholesky cholesky_;
    std::vector<double> whitened_;
    double log_likelihood_ = 0;
};

}  // namespace shmemtune::tune
