#pragma once

#include <array>
#include <vector>

#include "experiment/search/chance.h"
#include "experiment/search/places.h"

namespace shmemtune::tune {

/// One guess at what kind of surface this is: how much each axis matters, how smoothly, whether
/// effects add up or interact, and how noisy a launch is. The axes are the factors, and then a few
/// products of them that it suspects, such as CTAs times threads.
class SurfaceShape {
public:
    explicit SurfaceShape(const Places& places);

    /// With a small change, drawn so that a walk of them follows the prior.
    [[nodiscard]] SurfaceShape varied(Chance& chance) const;

    /// The place along every axis, which the next two take.
    [[nodiscard]] Place extended(const Place& place) const;

    /// The log cost that is expected beforehand, but for a constant.
    [[nodiscard]] double bowl(const Place& place) const;

    /// Of two true log costs, without `roughness`.
    [[nodiscard]] double covariance(const Place& left, const Place& right) const {
        double product = 1;
        double sum = 0;
        for (std::size_t i = 0; i < left.size(); ++i) {
            const double lost = axes_[i].losses[distance_between(left[i], right[i])];
            product *= 1 - lost;
            sum += lost;
        }
        return interacting_ * product + adding_ * (total_weight_ - sum);
    }

    /// The standard deviation of the part of a log cost that no other candidate shares.
    [[nodiscard]] double roughness() const;
    /// That of a launch's log cost.
    [[nodiscard]] double noise() const;

private:
    /// Each trait is standard normal beforehand.
    struct Axis {
        double weight_trait = 0;
        double length_trait = 0;
        bool is_ordered = true;
        /// Of a product, for each factor: 1 if it multiplies, -1 if it divides, else 0.
        std::vector<int> powers;
        /// The correlation that is lost over each distance.
        std::array<double, unrelated + 1> losses{};
        double depth = 0;

        void derive();
    };

    enum Trait : std::uint8_t { scale, interaction, noisiness, rough, depth, trait_count };

    void vary_a_product(Chance& chance);
    void derive_totals();

    const Places* places_;
    std::array<double, trait_count> traits_{};
    std::vector<Axis> axes_;
    double total_weight_ = 0;
    double interacting_ = 0;
    double adding_ = 0;
    double depth_ = 0;
};

}  // namespace shmemtune::tune
