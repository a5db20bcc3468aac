#pragma once

#include <vector>

#include "experiment/search/cost_fit.h"
#include "experiment/search/search.h"

namespace shmemtune::tune {

/// A few fits, whose shapes are drawn by how well they explain the launches. With few launches no
/// single shape can be trusted. Its work is bounded however many launches there are.
class CostModel {
public:
    explicit CostModel(const Places& places) : shape_(places) {}
    CostModel(const CostModel&) = delete;

    /// `news` counts the launches since the last time. A tally must have a cost.
    void refit(const std::vector<Tally>& tallies, int news, Chance& chance);

    /// The tallies that the fits pass through: all with a cost, or else the best and a sample.
    [[nodiscard]] const std::vector<std::size_t>& fitted() const { return fitted_; }

    [[nodiscard]] Belief belief(const Place& place) const;
    [[nodiscard]] double noise() const;

    /// Sets the candidate that `promise` measures against.
    void set_leader(const Place& place);

    /// What a launch there is expected to gain on the leader, in log cost.
    [[nodiscard]] double promise(const Place& place) const;

    /// How many calls of `promise` take a few milliseconds.
    [[nodiscard]] std::size_t affordable_forecasts() const;

private:
    SurfaceShape shape_;
    std::vector<std::size_t> fitted_;
    std::vector<Reading> readings_;
    std::vector<CostFit> fits_;
    std::vector<double> leader_;  ///< Its log cost, by each fit.
};

}  // namespace shmemtune::tune
