#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/environment.h"

/// What `tune` may vary.
namespace shmemtune::tune {

struct Level {
    std::string label;             ///< As shown, and as a `{NAME}` is filled.
    std::optional<double> number;  ///< Its place in the factor's order, if it has one.
    Variables exports;
    std::vector<std::string> unsets;

    bool operator==(const Level&) const = default;
};

/// It holds if the factor is at one of these levels. A factor that is idle counts as at its first.
struct Condition {
    std::size_t factor = 0;
    std::vector<std::size_t> levels;

    bool operator==(const Condition&) const = default;
};

using Conditions = std::vector<Condition>;  ///< They hold if each does.

struct Factor {
    std::string name;
    std::vector<Level> levels;  ///< The first is the baseline's.
    bool is_parameter = false;  ///< It fills `{NAME}`, and sets no variable.
    Conditions needs;           ///< Without them it is idle. They name only earlier factors.

    bool operator==(const Factor&) const = default;
};

/// A level of each factor. Idle factors are at their first, so that equal launches compare equal.
using Candidate = std::vector<std::size_t>;

struct SearchSpace {
    std::vector<Factor> factors;
    std::vector<Conditions> forbidden;  ///< The baseline is launched even if one of them holds.

    bool operator==(const SearchSpace&) const = default;

    [[nodiscard]] Candidate baseline() const { return Candidate(factors.size()); }
    [[nodiscard]] bool is_idle(std::size_t factor, const Candidate& candidate) const;
    [[nodiscard]] bool allows(const Candidate& candidate) const;

    /// With that level, and with every factor that is then idle at its first.
    [[nodiscard]] Candidate with(Candidate candidate, std::size_t factor, std::size_t level) const;
    [[nodiscard]] Candidate settled(Candidate candidate) const;

    /// The allowed ones, or none if there are more than `most`.
    [[nodiscard]] std::optional<std::vector<Candidate>> all_candidates(std::size_t most) const;

    /// Of the allowed candidates.
    [[nodiscard]] double size() const;
};

/// The factors that are not at their first level.
std::vector<std::size_t> changed_factors(const Candidate& candidate);

}  // namespace shmemtune::tune
