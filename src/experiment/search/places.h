#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "model/search_space.h"

namespace shmemtune::tune {

/// Where a candidate lies along each factor. Ordered levels lie from 0 to `ordered_span`. Any other
/// level, and an idle factor, lies far from all the rest.
using Place = std::vector<int>;

inline constexpr int ordered_span = 64;
inline constexpr int unrelated = ordered_span + 1;

inline int distance_between(int left, int right) {
    return std::min(std::abs(left - right), unrelated);
}

class Places {
public:
    explicit Places(const SearchSpace& space);

    [[nodiscard]] Place of(const Candidate& candidate) const;
    [[nodiscard]] bool is_ordered(std::size_t factor) const {
        return std::ranges::min(of_levels_[factor]) <= ordered_span;
    }
    /// How often the factor's value has doubled since the middle of its range. 0 without an order.
    [[nodiscard]] double doublings(const Place& place, std::size_t factor) const {
        if (place[factor] > ordered_span) return 0;
        return octaves_[factor] * (place[factor] / static_cast<double>(ordered_span) - 0.5);
    }
    [[nodiscard]] double octaves(std::size_t factor) const { return octaves_[factor]; }
    [[nodiscard]] std::size_t factors() const { return of_levels_.size(); }

private:
    const SearchSpace& space_;
    std::vector<std::vector<int>> of_levels_;
    std::vector<double> octaves_;
};

/// The launches of one candidate.
struct Tally {
    Candidate candidate;
    Place place;
    std::vector<double> log_costs;
    bool is_barred = false;  ///< It has failed, or is a baseline that the space forbids.
};

}  // namespace shmemtune::tune
