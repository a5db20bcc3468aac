#include "experiment/search/cost_fit.h"

#include "stats/dot_product.h"

namespace shmemtune::tune {
namespace {

// The mean of the readings is only a guess at the surface's.
constexpr double level_variance = 0.3;
// The fit need not follow a slow candidate closely: it may miss by this share of its lag behind
// the fastest that can win.
constexpr double slack_when_slow = 0.12;

}  // namespace

std::optional<CostFit> CostFit::of(SurfaceShape shape, const std::vector<Reading>& readings) {
    CostFit fit(std::move(shape));
    fit.own_variance_ = std::pow(fit.shape_.roughness(), 2);
    const double least = std::ranges::min_element(readings, {}, [](const Reading& reading) {
                             return std::pair(reading.is_barred, reading.log_cost);
                         })->log_cost;
    const double noise = std::pow(fit.shape_.noise(), 2);
    std::vector<double> triangle;
    triangle.reserve(readings.size() * (readings.size() + 1) / 2);
    for (const Reading& reading : readings) {
        const Place& place = fit.places_.emplace_back(fit.shape_.extended(reading.place));
        fit.add_covariances(place, triangle);
        const double slack = slack_when_slow * std::max(reading.log_cost - least, 0.0);
        triangle.back() += noise / reading.launches + slack * slack;
        fit.whitened_.push_back(reading.log_cost - fit.shape_.bowl(place));
        fit.centre_ += fit.whitened_.back() / static_cast<double>(readings.size());
        fit.log_likelihood_ -=
            (reading.scatter / noise + (reading.launches - 1) * std::log(noise)) / 2;
    }
    auto cholesky = Cholesky::of(std::move(triangle));
    if (!cholesky) return std::nullopt;
    fit.cholesky_ = std::move(*cholesky);
    for (double& value : fit.whitened_) value -= fit.centre_;
    fit.cholesky_.whiten(fit.whitened_);
    fit.log_likelihood_ -=
        (dot_product(fit.whitened_, fit.whitened_) + fit.cholesky_.log_determinant()) / 2;
    return fit;
}

double CostFit::prior_covariance(const Place& left, const Place& right) const {
    return shape_.covariance(left, right) + level_variance + (left == right ? own_variance_ : 0);
}

void CostFit::add_covariances(const Place& place, std::vector<double>& covariances) const {
    for (const Place& other : places_) covariances.push_back(prior_covariance(place, other));
}

Forecast CostFit::forecast(const Place& place) const {
    const Place extended = shape_.extended(place);
    std::vector<double> shared;
    shared.reserve(places_.size());
    add_covariances(extended, shared);
    cholesky_.whiten(shared);
    return {centre_ + shape_.bowl(extended) + dot_product(shared, whitened_),
            std::max(prior_covariance(extended, extended) - dot_product(shared, shared), 0.0)};
}

}  // namespace shmemtune::tune
