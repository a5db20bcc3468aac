#include "experiment/search/surface_shape.h"

#include "experiment/search/dev.h"

namespace shmemtune::tune {
namespace {

enum Trait : std::size_t {
    scale_trait,
    mix_trait,
    noise_trait,
    rough_trait,
    bend_trait,
    own_traits
};

double logistic(double value) {
    return 1 / (1 + std::exp(-value));
}

/// Matérn's, of order 5/2.
double correlation_at(double lengths) {
    const double scaled = std::sqrt(5.0) * lengths;
    return (1 + scaled + scaled * scaled / 3) * std::exp(-scaled);
}

}  // namespace

SurfaceShape::SurfaceShape(const Places& places)
    : places_(&places), traits_(own_traits + 2 * places.factors()), losses_(places.factors()) {
    for (std::size_t factor = 0; factor < places.factors(); ++factor) derive_factor(factor);
    derive_totals();
}

SurfaceShape SurfaceShape::varied(Chance& chance) const {
    SurfaceShape other = *this;
    std::size_t trait = 0;
    const auto factor = [&] { return (trait - own_traits) / 2; };
    do {
        trait = chance.below(traits_.size());
    } while (trait >= own_traits && (trait - own_traits) % 2 == 1 &&
             !places_->is_ordered(factor()));
    const double step = chance.below(2) == 0 ? 0.3 : 0.9;
    other.traits_[trait] = std::sqrt(1 - step * step) * traits_[trait] + step * chance.normal();
    if (trait >= own_traits) other.derive_factor(factor());
    other.derive_totals();
    return other;
}

void SurfaceShape::derive_factor(std::size_t factor) {
    const bool ordered = places_->is_ordered(factor);
    const double weight = logistic((ordered ? P(wo, -0.5) : P(wc, -2)) +
                                   P(ws, 2.5) * traits_[own_traits + 2 * factor]);
    const double length =
        ordered_span * P(len, 0.8) * std::exp(P(lens, 0.5) * traits_[own_traits + 2 * factor + 1]);
    for (int distance = 1; ordered && distance <= ordered_span; ++distance)
        losses_[factor][distance] = weight * (1 - correlation_at(distance / length));
    losses_[factor][unrelated] = weight;
}

void SurfaceShape::derive_totals() {
    total_weight_ = 0;
    for (const auto& losses : losses_) total_weight_ += losses[unrelated];
    const double scale = P(scale, 0.3) * std::exp(P(scales, 1) * traits_[scale_trait]);
    const double share = logistic(P(mix, 0) + P(mixs, 2) * traits_[mix_trait]);
    interacting_ = scale * scale * share;
    adding_ = scale * scale * (1 - share);
}

double SurfaceShape::roughness() const {
    return std::pow(P(rough, 0.007) * std::exp(P(roughs, 0.8) * traits_[rough_trait]), 2);
}

double SurfaceShape::noise() const {
    return P(noise, 0.02) * std::exp(P(noises, 1) * traits_[noise_trait]);
}

double SurfaceShape::bend() const {
    return P(bend, 0.4) * std::exp(P(bends, 0.8) * traits_[bend_trait]);
}

}  // namespace shmemtune::tune
