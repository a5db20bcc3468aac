#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/search_space.h"

namespace shmemtune::tune {

/// What the model makes of a candidate's cost. It guides launches, and is never a result.
struct Belief {
    double log_cost = 0;
    double deviation = 0;
};

/// Chooses what to launch from the costs of the launches so far. It launches nothing itself, and
/// may be told of launches that it did not choose, so a resumed run only tells it the stored ones.
class Search {
public:
    Search(SearchSpace space, std::uint32_t seed);
    Search(Search&&) noexcept;
    ~Search();

    /// A cost is positive, and lower is better. A candidate that once has none can never be best.
    void tell(const Candidate& candidate, std::optional<double> cost);

    /// The baseline comes first. As the launches left, this one included, run out, it turns from
    /// new candidates to racing the close ones. None once more launches would change nothing.
    [[nodiscard]] std::optional<Candidate> next(int launches_left);

    /// The allowed candidates that were launched and never failed, the best first.
    [[nodiscard]] std::vector<Candidate> ranking();

    /// Of any candidate, launched or not. A cost must have been told.
    [[nodiscard]] Belief belief(const Candidate& candidate);

    /// The standard deviation of the logarithm of one launch's cost, as estimated.
    [[nodiscard]] double noise();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace shmemtune::tune
