#pragma once

#include <array>
#include <vector>

#include "experiment/search/chance.h"
#include "experiment/search/places.h"

namespace shmemtune::tune {

/// One guess at what kind of surface this is: how much each factor matters, how smoothly, whether
/// effects add up or interact, and how noisy a launch is.
class SurfaceShape {
public:
    /// The likeliest before any launch.
    explicit SurfaceShape(const Places& places);

    /// With one trait changed at random, so that every shape is proposed as often as the prior has
    /// it.
    [[nodiscard]] SurfaceShape varied(Chance& chance) const;

    /// Of the true costs at two places, without `roughness`.
    [[nodiscard]] double covariance(const Place& left, const Place& right) const {
        double product = 1;
        double sum = 0;
        for (std::size_t i = 0; i < left.size(); ++i) {
            const double lost = losses_[i][distance_between(left[i], right[i])];
            product *= 1 - lost;
            sum += lost;
        }
        return interacting_ * product + adding_ * (total_weight_ - sum);
    }

    /// The variance that a candidate shares with no other.
    [[nodiscard]] double roughness() const;
    /// The standard deviation of a launch's log cost.
    [[nodiscard]] double noise() const;
    /// At 0 the model is of log time, and at 1 of throughput, in which all slow candidates look
    /// alike.
    [[nodiscard]] double bend() const;

private:
    void derive_totals();
    void derive_factor(std::size_t factor);

    const Places* places_;
    /// Each is standard normal beforehand: the surface's own, then two for each factor.
    std::vector<double> traits_;
    /// For each factor and distance, the correlation that is lost.
    std::vector<std::array<double, unrelated + 1>> losses_;
    double total_weight_ = 0;
    double interacting_ = 0;
    double adding_ = 0;
};

}  // namespace shmemtune::tune
