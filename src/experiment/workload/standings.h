#pragma once

#include <functional>
#include <map>

#include "experiment/workload/record.h"

namespace shmemtune::tune::workload {

/// The share of the peak that the fewest SMs must reach.
inline constexpr double lean_share = 0.9;

/// What the search's launches make of one size. It guides the choice, and is never a gain.
class Standings {
public:
    Standings(const Record& record, std::int64_t size);

    /// As it would run for the user: a plain one without the TMA policy. None if it was not
    /// measured, or has failed.
    [[nodiscard]] std::optional<double> speed(const Shape& shape) const;

    /// Those with a speed, the fastest first.
    [[nodiscard]] const std::vector<Shape>& all() const { return all_; }

    /// The same within --max-ctas, of one route or of both.
    [[nodiscard]] std::vector<Shape> allowed(std::optional<Path> route = std::nullopt) const;

    /// The allowed one with the fewest CTAs that is within `share` of the allowed peak; of several,
    /// the fastest.
    [[nodiscard]] std::optional<Shape> leanest(double share,
                                               std::optional<Path> route = std::nullopt) const;

    /// The standard deviation of the logarithm of a speed, from one launch to the next.
    [[nodiscard]] double noise() const { return noise_; }

    /// Speeds within this share of the peak are tied with it.
    [[nodiscard]] double tied_share() const;

    /// By what share plain candidates are faster without the TMA policy: 0 within the threshold or
    /// the noise, and none if that was not measured.
    [[nodiscard]] std::optional<double> policy_cost() const { return policy_cost_; }

private:
    const Request& request_;
    std::map<Shape, double> speeds_;
    std::vector<Shape> all_;
    double noise_ = 0;
    std::optional<double> policy_cost_;
};

}  // namespace shmemtune::tune::workload
