#pragma once

#include <vector>

namespace shmemtune {

/// The least value that at least this share of the values do not exceed. There must be one.
double quantile_of(std::vector<double> values, double share);

double median_value(std::vector<double> values);

}  // namespace shmemtune
