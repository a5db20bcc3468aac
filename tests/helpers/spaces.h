#pragma once

#include <string>

#include "helpers/property.h"
#include "model/search_space.h"

namespace shmemtune::test {

/// With the values 1, 2, 4 and so on.
inline tune::Factor doubling_factor(int levels) {
    tune::Factor factor;
    for (int level = 0; level < levels; ++level)
        factor.levels.push_back({std::to_string(1 << level), 1 << level});
    return factor;
}

inline tune::Factor unordered_factor(int levels, tune::Conditions needs = {}) {
    tune::Factor factor{.needs = std::move(needs)};
    for (int level = 0; level < levels; ++level)
        factor.levels.push_back({std::string(1, static_cast<char>('a' + level))});
    return factor;
}

/// For a property: up to 81 candidates, with factors that need others, and forbidden pairs.
inline tune::SearchSpace any_small_space() {
    tune::SearchSpace space;
    const auto any_condition = [&] {
        const auto factor = static_cast<std::size_t>(pick(0, std::ssize(space.factors) - 1));
        const auto level = pick(0, std::ssize(space.factors[factor].levels) - 1);
        return tune::Condition{factor, {static_cast<std::size_t>(level)}};
    };
    for (int left = pick(1, 4); left > 0; --left) {
        tune::Factor factor =
            pick(0, 1) == 0 ? doubling_factor(pick(1, 3)) : unordered_factor(pick(1, 3));
        if (!space.factors.empty() && pick(0, 2) == 0) factor.needs = {any_condition()};
        space.factors.push_back(std::move(factor));
    }
    for (int left = pick(0, 2); left > 0; --left)
        space.forbidden.push_back({any_condition(), any_condition()});
    return space;
}

}  // namespace shmemtune::test
