#pragma once

#include <optional>
#include <span>

#include "support/names.h"

namespace shmemtune {

enum class ChangeVerdict { better, worse, equivalent, inconclusive };

constexpr auto names_of(ChangeVerdict /*unused*/) {
    return std::to_array<std::string_view>({"better", "worse", "equivalent", "inconclusive"});
}

/// A ratio, above 1 for a gain. Too few pairs give no bounds.
struct Speedup {
    double estimate = 1;
    std::optional<double> low;
    std::optional<double> high;
};

struct PairedVerdict {
    ChangeVerdict verdict = ChangeVerdict::inconclusive;
    std::optional<Speedup> speedup;  ///< None with no pair.
    std::size_t pairs = 0;
    double level = 0;  ///< The interval's confidence is 1 less this.
};

/// `gains` holds the logarithm of each pair's speed-up, and `threshold` is the least worthwhile
/// gain, such as 0.02. An interval inside the threshold is equivalent, even if it excludes 1.
PairedVerdict judge_pairs(std::span<const double> gains, double threshold, double level);

/// A run may stop early only at 8 and 12 pairs, and ends at 20.
inline constexpr std::size_t most_pairs = 20;
bool is_planned_look(std::size_t pairs);

/// The levels of all looks add up to 5%. A run that is cut short between two takes what is left.
double level_of_look(std::size_t pairs);

}  // namespace shmemtune
