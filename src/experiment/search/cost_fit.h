#pragma once

#include <optional>
#include <vector>

#include "experiment/search/surface_shape.h"
#include "stats/cholesky.h"

namespace shmemtune::tune {

/// What the fit needs of a candidate's launches.
struct Reading {
    const Place* place;
    double log_cost;  ///< Their mean.
    double launches;
    double scatter;  ///< The sum of their squared distances from that mean.
};

/// Of a true cost, on the fit's bent scale, where near the best a step of 0.01 is 1%.
struct Forecast {
    Place place;
    double mean = 0;
    double variance = 0;
    std::vector<double> whitened;  ///< Its covariances with the readings.
};

/// A Gaussian process of one shape, through the readings.
class CostFit {
public:
    /// None if rounding defeats it. The readings' places must outlive it.
    static std::optional<CostFit> of(const SurfaceShape& shape,
                                     const std::vector<Reading>& readings);

    [[nodiscard]] const SurfaceShape& shape() const { return shape_; }
    [[nodiscard]] double log_likelihood() const { return log_likelihood_; }

    [[nodiscard]] Forecast forecast(const Place& place) const;
    [[nodiscard]] double covariance(const Forecast& left, const Forecast& right) const;

    /// Back from the bent scale.
    [[nodiscard]] double log_cost(double bent) const;
    /// How far the bent scale moves with the log cost, there.
    [[nodiscard]] double slope(double bent) const;

private:
    CostFit(SurfaceShape shape, const std::vector<Reading>& readings)
        : shape_(std::move(shape)), readings_(&readings) {}

    [[nodiscard]] double prior_covariance(const Place& left, const Place& right) const;

    SurfaceShape shape_;
    const std::vector<Reading>* readings_;
    double least_ = 0;
    double centre_ = 0;
    double roughness_ = 0;
    Cholesky cholesky_;
    std::vector<double> whitened_;
    double log_likelihood_ = 0;
};

}  // namespace shmemtune::tune
