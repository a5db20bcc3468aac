#pragma once

#include "experiment/tune/testbed.h"

namespace shmemtune::tune {

/// Paired launches, on terms that are stored before the first of them.
struct RoundTerms {
    std::vector<std::size_t> entrants;  ///< The arms.
    std::size_t first_attempt = 0;
    int launches = 0;
    int fixed_pairs = 0;  ///< 0 for the looks at 8, 12 and 20.

    void store(Ledger& ledger, const std::string& name) const;
    static std::optional<RoundTerms> stored(const Testbed& testbed, const std::string& name);
};

/// Plays the rounds of the terms stored as `name`, with the launches that the history has of them.
/// Throws RunBroken.
PairedResult play_rounds(Testbed& testbed, RunStage stage, const std::string& name,
                         const std::vector<Contrast>& contrasts, const RoundWatcher& is_over);

}  // namespace shmemtune::tune
