#include "experiment/search/places.h"

#include <cmath>
#include <set>

namespace shmemtune::tune {
namespace {

constexpr int far_apart = 2 * unrelated;
constexpr int idle_place = far_apart;

// Ranks suit any list. Logarithms add that 96 is nearer to 128 than 1 is to 2.
double share_along(const std::set<double>& numbers, double number) {
    const auto rank = static_cast<double>(std::distance(numbers.begin(), numbers.find(number)));
    const double by_rank = rank / static_cast<double>(numbers.size() - 1);
    const double least = *numbers.begin();
    if (least <= 0) return by_rank;
    return (by_rank + std::log(number / least) / std::log(*numbers.rbegin() / least)) / 2;
}

/// Empty for two or fewer, which have no order worth knowing.
std::set<double> numbers_of(const Factor& factor) {
    std::set<double> numbers;
    for (const Level& level : factor.levels) {
        if (level.number) numbers.insert(*level.number);
    }
    return numbers.size() > 2 ? numbers : std::set<double>();
}

double octaves_of(const std::set<double>& numbers) {
    if (numbers.empty()) return 0;
    const double least = *numbers.begin();
    return least > 0 ? std::log2(*numbers.rbegin() / least)
                     : static_cast<double>(numbers.size() - 1);
}

std::vector<int> places_of_levels(const Factor& factor, const std::set<double>& numbers) {
    std::vector<int> places;
    int apart = idle_place;
    for (const Level& level : factor.levels) {
        if (level.number && !numbers.empty()) {
            places.push_back(
                static_cast<int>(std::lround(ordered_span * share_along(numbers, *level.number))));
        } else {
            places.push_back(apart += far_apart);
        }
    }
    return places;
}

}  // namespace

Places::Places(const SearchSpace& space) : space_(space) {
    for (const Factor& factor : space.factors) {
        const std::set<double> numbers = numbers_of(factor);
        of_levels_.push_back(places_of_levels(factor, numbers));
        octaves_.push_back(octaves_of(numbers));
    }
}

Place Places::of(const Candidate& candidate) const {
    Place place(candidate.size());
    for (std::size_t i = 0; i < place.size(); ++i)
        place[i] = space_.is_idle(i, candidate) ? idle_place : of_levels_[i][candidate[i]];
    return place;
}

}  // namespace shmemtune::tune
