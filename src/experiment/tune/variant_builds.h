#pragma once

#include <set>

#include "experiment/tune/history.h"
#include "experiment/tune/ledger.h"
#include "experiment/tune/request.h"

namespace shmemtune::tune {

/// Builds each variant once, and again unless its product is seen to have outlived the others'.
class VariantBuilds {
public:
    static constexpr auto purpose = "build";

    VariantBuilds(const ProgramRequest& request, Ledger& ledger, RunHistory& history);

    [[nodiscard]] bool is_needed(std::size_t entrant) const;

    /// Returns whether it ended well.
    bool build(std::size_t entrant);

    /// Takes in a build of an earlier sitting.
    void recall(std::size_t entrant);

    [[nodiscard]] std::optional<Elimination> failure_of(const Candidate& candidate) const;
    [[nodiscard]] int failures() const { return static_cast<int>(failed_.size()); }

    /// Whether a change of variant costs a build, as far as is known.
    [[nodiscard]] bool overwrite_each_other() const { return shares_product_ || rebuilds_ > 0; }
    [[nodiscard]] int rebuilds() const { return rebuilds_; }

    /// Whether several variants were built, and none after the first wrote a file in sight.
    [[nodiscard]] bool wrote_nothing() const;

private:
    [[nodiscard]] Candidate variant_of(std::size_t entrant) const;
    bool run_build(std::size_t entrant);

    const ProgramRequest& request_;
    Ledger& ledger_;
    RunHistory& history_;
    bool shares_product_;
    std::map<Candidate, int> built_;  ///< With the number of its last build.
    std::map<Candidate, Elimination> failed_;
    std::optional<Candidate> last_;  ///< In this sitting.
    int rebuilds_ = 0;
};

}  // namespace shmemtune::tune
