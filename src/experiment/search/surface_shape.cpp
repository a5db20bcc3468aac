#include "experiment/search/surface_shape.h"

namespace shmemtune::tune {
namespace {

/// What a trait of 0 stands for, and how far one of 1 moves its logarithm, or its odds' logarithm.
struct Prior {
    double median;
    double spread;

    [[nodiscard]] double at(double trait) const { return median * std::exp(spread * trait); }
    [[nodiscard]] double share_at(double trait) const { return 1 / (1 + 1 / at(trait)); }
};

// These were fitted on the replay benchmark; docs/search.md says how.
constexpr Prior scale_prior{0.5, 1};
constexpr Prior interaction_odds{0.14, 2};
constexpr Prior noise_prior{0.02, 1};
constexpr Prior roughness_prior{0.017, 0.8};
constexpr Prior depth_prior{0.7, 0.7};
constexpr Prior factor_odds{0.2, 2.3};
constexpr Prior product_odds{12, 2.3};
constexpr Prior factor_length{0.85, 0.6};
constexpr Prior product_length{0.55, 0.6};
constexpr std::ptrdiff_t most_products = 3;
constexpr double chance_to_multiply = 0.5;
constexpr double chance_to_divide = 0.1;

// Users bracket the value that they expect to be best, and too little of a thing tends to cost more
// than too much. So the bowl's floor lies a little above the middle of each range.
constexpr double bowl_floor = 0.625;
constexpr double mean_of_bowl = 0.4;

/// Matérn's, of order 5/2.
double correlation_at(double lengths) {
    const double scaled = std::sqrt(5.0) * lengths;
    return (1 + scaled + scaled * scaled / 3) * std::exp(-scaled);
}

/// A standard normal stays one.
void vary_trait(double& trait, Chance& chance) {
    const double step = chance.below(2) == 0 ? 0.3 : 0.9;
    trait = std::sqrt(1 - step * step) * trait + step * chance.normal();
}

}  // namespace

void SurfaceShape::Axis::derive() {
    const double weight = (powers.empty() ? factor_odds : product_odds).share_at(weight_trait);
    const double length =
        ordered_span * (powers.empty() ? factor_length : product_length).at(length_trait);
    for (int distance = 1; is_ordered && distance <= ordered_span; ++distance)
        losses[distance] = weight * (1 - correlation_at(distance / length));
    losses[unrelated] = weight;
    depth = std::pow(weight, 0.7);
}

SurfaceShape::SurfaceShape(const Places& places) : places_(&places) {
    std::vector<int> all_ordered;
    for (std::size_t factor = 0; factor < places.factors(); ++factor) {
        axes_.push_back({.is_ordered = places.is_ordered(factor)});
        all_ordered.push_back(places.is_ordered(factor) ? 1 : 0);
    }
    for (auto left = std::min(std::ranges::count(all_ordered, 1) - 1, most_products); left > 0;
         --left)
        axes_.push_back({.powers = all_ordered});
    for (Axis& axis : axes_) axis.derive();
    derive_totals();
}

void SurfaceShape::derive_totals() {
    total_weight_ = 0;
    for (const Axis& axis : axes_) total_weight_ += axis.losses[unrelated];
    const double deviation = scale_prior.at(traits_[scale]);
    interacting_ = deviation * deviation * interaction_odds.share_at(traits_[interaction]);
    adding_ = deviation * deviation - interacting_;
    depth_ = deviation * depth_prior.at(traits_[depth]);
}

void SurfaceShape::vary_a_product(Chance& chance) {
    const std::size_t factors = places_->factors();
    std::vector<int>& powers = axes_[factors + chance.below(axes_.size() - factors)].powers;
    for (std::size_t left = 1 + chance.below(3); left > 0;) {
        const std::size_t factor = chance.below(factors);
        if (!axes_[factor].is_ordered) continue;
        const double draw = chance.uniform();
        powers[factor] =
            (draw < chance_to_multiply ? 1 : 0) - (draw > 1 - chance_to_divide ? 1 : 0);
        --left;
    }
}

SurfaceShape SurfaceShape::varied(Chance& chance) const {
    SurfaceShape other = *this;
    const std::size_t draw = chance.below(trait_count + 2 * axes_.size());
    if (axes_.size() > places_->factors() && chance.below(4) == 0) {
        other.vary_a_product(chance);
    } else if (draw < trait_count) {
        vary_trait(other.traits_[draw], chance);
    } else {
        Axis& axis = other.axes_[(draw - trait_count) / 2];
        vary_trait(axis.is_ordered && draw % 2 == 0 ? axis.length_trait : axis.weight_trait,
                   chance);
        axis.derive();
    }
    other.derive_totals();
    return other;
}

Place SurfaceShape::extended(const Place& place) const {
    Place all;
    all.reserve(axes_.size());
    all = place;
    for (std::size_t axis = place.size(); axis < axes_.size(); ++axis) {
        double doublings = 0;
        double octaves = 0;
        for (std::size_t factor = 0; factor < place.size(); ++factor) {
            const int power = axes_[axis].powers[factor];
            doublings += power * places_->doublings(place, factor);
            octaves += std::abs(power) * places_->octaves(factor);
        }
        const double along = octaves > 0 ? 0.5 + doublings / octaves : bowl_floor;
        all.push_back(static_cast<int>(std::lround(ordered_span * along)));
    }
    return all;
}

double SurfaceShape::bowl(const Place& place) const {
    double sum = 0;
    for (std::size_t i = 0; i < place.size(); ++i) {
        const double from_floor = 2 * (static_cast<double>(place[i]) / ordered_span - bowl_floor);
        sum += axes_[i].depth * (place[i] <= ordered_span ? from_floor * from_floor : mean_of_bowl);
    }
    return depth_ * sum;
}

double SurfaceShape::roughness() const {
    return roughness_prior.at(traits_[rough]);
}

double SurfaceShape::noise() const {
    return noise_prior.at(traits_[noisiness]);
}

}  // namespace shmemtune::tune
