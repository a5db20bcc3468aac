#include "experiment/search/cost_fit.h"

#include "experiment/search/dev.h"

namespace shmemtune::tune {
namespace {

// The mean of the readings is only a guess at the surface's.
#define level_variance P(lv, 0.1)
constexpr double least_slope = 1e-3;

}  // namespace

std::optional<CostFit> CostFit::of(const SurfaceShape& shape,
                                   const std::vector<Reading>& readings) {
    CostFit fit(shape, readings);
    fit.least_ = std::ranges::min(readings, {}, &Reading::log_cost).log_cost;
    fit.roughness_ = shape.roughness();
    const double bend = shape.bend();
    const double noise = std::pow(shape.noise(), 2);
    std::vector<double> triangle;
    triangle.reserve(readings.size() * (readings.size() + 1) / 2);
    double worst = 0;
    for (const Reading& reading : readings) {
        for (const Reading* other = readings.data(); other <= &reading; ++other)
            triangle.push_back(shape.covariance(*reading.place, *other->place) + level_variance);
        const double log_slope = -bend * (reading.log_cost - fit.least_);
        triangle.back() +=
            fit.roughness_ + std::exp(P(het, 2) * log_slope) * noise / reading.launches;
        fit.whitened_.push_back(-std::expm1(log_slope) / bend);
        fit.centre_ += fit.whitened_.back() / static_cast<double>(readings.size());
        worst = std::max(worst, fit.whitened_.back());
        fit.log_likelihood_ +=
            P(jac, 1) * log_slope -
            (reading.scatter / noise + (reading.launches - 1) * std::log(noise)) / 2;
    }
    fit.centre_ += P(pess, 0) * (worst - fit.centre_);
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
    return shape_.covariance(left, right) + level_variance + (left == right ? roughness_ : 0);
}

Forecast CostFit::forecast(const Place& place) const {
    Forecast forecast{place};
    forecast.whitened.reserve(readings_->size());
    for (const Reading& reading : *readings_)
        forecast.whitened.push_back(prior_covariance(place, *reading.place));
    cholesky_.whiten(forecast.whitened);
    forecast.mean = centre_ + dot_product(forecast.whitened, whitened_);
    forecast.variance = std::max(covariance(forecast, forecast), 0.0);
    return forecast;
}

double CostFit::covariance(const Forecast& left, const Forecast& right) const {
    return prior_covariance(left.place, right.place) - dot_product(left.whitened, right.whitened);
}

double CostFit::slope(double bent) const {
    return std::max(1 - shape_.bend() * bent, least_slope);
}

double CostFit::log_cost(double bent) const {
    return least_ - std::log(slope(bent)) / shape_.bend();
}

}  // namespace shmemtune::tune
