#include "stats/sign_flip.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "stats/quantile.h"

namespace shmemtune {
namespace {

constexpr std::size_t most_exact_pairs = 24;
constexpr int sampled_patterns = 4000;
/// Clipping makes many sums equal, and rounding must not part them.
constexpr double tie_margin = 1e-9;

struct Clipped {
    std::vector<double> values;
    double sum = 0;
    double margin = 0;
};

Clipped clip(std::span<const double> differences, double shift) {
    std::vector<double> sizes;
    for (const double difference : differences) sizes.push_back(std::abs(difference - shift));
    const double limit = median_value(std::move(sizes));
    Clipped clipped{.margin = limit * tie_margin};
    for (const double difference : differences) {
        clipped.values.push_back(std::clamp(difference - shift, -limit, limit));
        clipped.sum += clipped.values.back();
    }
    return clipped;
}

std::vector<double> sorted_signed_sums(std::span<const double> values) {
    std::vector<double> sums{0};
    for (const double value : values) {
        const std::size_t count = sums.size();
        sums.resize(2 * count);
        for (std::size_t i = 0; i < count; ++i) {
            sums[count + i] = sums[i] + value;
            sums[i] -= value;
        }
        std::inplace_merge(sums.data(), sums.data() + count, sums.data() + 2 * count);
    }
    return sums;
}

/// Each half's sums are listed apart, so 20 pairs take 2,048 sums and not a million.
double exact_share(std::span<const double> values, double reach) {
    const auto left = sorted_signed_sums(values.first(values.size() / 2));
    const auto right = sorted_signed_sums(values.subspan(values.size() / 2));
    std::size_t far = 0;
    std::size_t first_far = right.size();
    for (const double sum : left) {
        while (first_far > 0 && sum + right[first_far - 1] >= reach) --first_far;
        far += right.size() - first_far;
    }
    return 2.0 * far / left.size() / right.size();
}

double sampled_share(std::span<const double> values, double reach) {
    std::mt19937 random(1);
    int far = 1;  // The observed pattern.
    for (int pattern = 1; pattern < sampled_patterns; ++pattern) {
        double sum = 0;
        for (const double value : values) sum += random() % 2 == 0 ? value : -value;
        if (std::abs(sum) >= reach) ++far;
    }
    return static_cast<double>(far) / sampled_patterns;
}

/// The first point from `outside` towards `inside` that `holds`. It steps before it halves, since
/// clipping can leave a gap among the points that hold.
template <typename Predicate>
double first_holding(double outside, double inside, const Predicate& holds) {
    constexpr int steps = 8;
    constexpr int halvings = 20;
    if (holds(outside)) return outside;
    const double step = (inside - outside) / steps;
    for (int i = 1; i < steps && !holds(outside + step); ++i) outside += step;
    inside = outside + step;
    for (int i = 0; i < halvings; ++i) {
        const double middle = std::midpoint(outside, inside);
        (holds(middle) ? inside : outside) = middle;
    }
    return inside;
}

}  // namespace

double sign_flip_p(std::span<const double> differences, double shift) {
    if (differences.empty()) return 1;
    const Clipped clipped = clip(differences, shift);
    const double reach = std::abs(clipped.sum) - clipped.margin;
    if (reach <= 0) return 1;
    return differences.size() <= most_exact_pairs ? exact_share(clipped.values, reach)
                                                  : sampled_share(clipped.values, reach);
}

double central_shift(std::span<const double> differences) {
    const auto [least, most] = std::ranges::minmax(differences);
    const auto passed = [&](int direction) {
        return [&differences, direction](double shift) {
            const Clipped clipped = clip(differences, shift);
            return direction * clipped.sum <= clipped.margin;
        };
    };
    return std::midpoint(first_holding(least, most, passed(1)),
                         first_holding(most, least, passed(-1)));
}

std::optional<ShiftRange> plausible_shifts(std::span<const double> differences, double level) {
    if (differences.empty()) return std::nullopt;
    const auto [least, most] = std::ranges::minmax(differences);
    const auto is_plausible = [&](double shift) { return sign_flip_p(differences, shift) > level; };
    if (is_plausible(most + 1)) return std::nullopt;
    const double centre = central_shift(differences);
    return ShiftRange{first_holding(least, centre, is_plausible),
                      first_holding(most, centre, is_plausible)};
}

}  // namespace shmemtune
