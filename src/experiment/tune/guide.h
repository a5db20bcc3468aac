#pragma once

#include <set>

#include "experiment/search/search.h"
#include "experiment/tune/testbed.h"

namespace shmemtune::tune {

/// The search, kept up to date with a testbed's history.
class Guide {
public:
    explicit Guide(const Testbed& testbed);

    /// Never one that is out.
    std::optional<Candidate> next(int launches_left);

    /// The entrant other than the baseline that is believed best, and is not out.
    std::optional<std::size_t> leader();

    /// The logarithm of how much faster the second is believed to be.
    double believed_gain(const Candidate& from, const Candidate& to);

    /// Of the logarithm of one launch's cost.
    double noise();

private:
    Search& search();
    [[nodiscard]] Conditions sharing_its_fate(const Candidate& candidate) const;

    const Testbed& testbed_;
    SearchSpace space_;  ///< It also forbids what builds and proofs have ruled out.
    std::optional<Search> search_;
    std::size_t attempts_told_ = 0;
    std::vector<bool> is_told_out_;
};

}  // namespace shmemtune::tune
