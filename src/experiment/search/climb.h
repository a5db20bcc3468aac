#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "experiment/search/chance.h"
#include "model/search_space.h"

namespace shmemtune::tune {

/// None if many draws find no candidate that is allowed.
std::optional<Candidate> random_candidate(const SearchSpace& space, Chance& chance);

struct Scored {
    Candidate candidate;
    double score = -1;
};

/// The allowed candidate that scores highest, of about `effort` that it tries: all of a small
/// space, or else `starts`, random ones, and small changes to the best so far. A score is 0 or
/// more, or negative for a candidate that must not be chosen.
Scored climb(const SearchSpace& space, const std::vector<Candidate>& starts, std::size_t effort,
             const std::function<double(const Candidate&)>& score, Chance& chance);

}  // namespace shmemtune::tune
