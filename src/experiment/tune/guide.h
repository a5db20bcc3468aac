#pragma once

#include <set>

#include "experiment/search/search.h"
#include "experiment/tune/testbed.h"

namespace shmemtune::tune {

/// What the search makes of its best candidate other than the baseline. It is never a result.
struct LeadEstimate {
    enum class Standing { dismissed, lost_in_noise, leads };

    std::size_t entrant = 0;  ///< The baseline, if no other ran well.
    double gain = 0;          ///< As a logarithm.
    double most_gain = 0;     ///< That the noise leaves room for.

    [[nodiscard]] Standing standing(double threshold) const;
};

/// The search, kept up to date with a testbed's history.
class Guide {
public:
    explicit Guide(const Testbed& testbed);

    /// Never one that is out.
    std::optional<Candidate> next(int launches_left);

    /// Of an entrant that is not out.
    LeadEstimate lead();

    /// The logarithm of how much faster the second is believed to be.
    double believed_gain(const Candidate& from, const Candidate& to);

    /// Of the logarithm of one launch's cost.
    double noise();

private:
    Search& search();
    std::optional<std::size_t> leader();
    [[nodiscard]] Conditions sharing_its_fate(const Candidate& candidate) const;

    const Testbed& testbed_;
    SearchSpace space_;  ///< It also forbids what builds and proofs have ruled out.
    std::optional<Search> search_;
    std::size_t attempts_told_ = 0;
    std::size_t shifts_told_ = 0;
    std::vector<bool> is_told_out_;
};

}  // namespace shmemtune::tune
