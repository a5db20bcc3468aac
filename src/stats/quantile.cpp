#include "stats/quantile.h"

#include <algorithm>
#include <cmath>

namespace shmemtune {

double quantile_of(std::vector<double> values, double share) {
    std::ranges::sort(values);
    const auto rank = static_cast<std::size_t>(std::ceil(share * values.size()));
    return values[std::clamp<std::size_t>(rank, 1, values.size()) - 1];
}

double median_value(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace shmemtune
