#pragma once

#include <optional>
#include <span>

/// The sign-flip test on paired differences. Each is clipped to the median size first, so that one
/// slow launch has no more say than any other. It assumes only that each pair's order was random.
namespace shmemtune {

/// The share of sign patterns whose sum is at least as far from zero as that of `differences` less
/// `shift`. It is exact up to 24 pairs, and from a fixed sample of patterns beyond.
double sign_flip_p(std::span<const double> differences, double shift = 0);

/// The shift that zeroes the clipped sum. There must be a difference.
double central_shift(std::span<const double> differences);

struct ShiftRange {
    double low;
    double high;
};

/// Spans the shifts that are not rejected at this level. None if so few pairs can reject nothing.
std::optional<ShiftRange> plausible_shifts(std::span<const double> differences, double level);

}  // namespace shmemtune
