#pragma once

#include "experiment/workload/record.h"
#include "model/finding.h"
#include "model/settings.h"
#include "stats/paired_verdict.h"

namespace shmemtune::tune::workload {

struct Rated {
    Shape shape;
    double speed = 0;  ///< In GB/s.
};

enum class Faster { unknown, neither, plain, tma };

constexpr auto names_of(Faster /*unused*/) {
    return std::to_array<std::string_view>({"unknown", "neither", "plain", "tma"});
}

struct SizeOutcome {
    std::int64_t size = 0;
    std::vector<Rated> allowed;  ///< All that the search put forward, within --max-ctas.
    Rated base;
    Rated lead;          ///< What the search put forward, unless overtaken. It may be the baseline.
    PairedVerdict gain;  ///< Of the lead over the baseline, on fresh launches only.
    Rated best;          ///< The lead if it is confirmed, or if the baseline has too many CTAs.
    Rated peak;          ///< Within --max-ctas, as are `lean`, `plain` and `staged`.
    Rated lean;
    std::optional<Rated> plain;
    std::optional<Rated> staged;
    std::optional<Rated> unlimited;
    std::optional<double> memcpy_speed;
    PairedVerdict tma_gain;  ///< Of `staged` over `plain`.
    Faster faster = Faster::unknown;
    std::optional<double> policy_cost;
    bool is_cached = false;

    [[nodiscard]] bool is_confirmed() const { return gain.verdict == ChangeVerdict::better; }
    /// It has a lead that is neither confirmed nor dismissed.
    [[nodiscard]] bool is_open() const {
        return lead.shape != baseline && gain.verdict == ChangeVerdict::inconclusive;
    }
};

/// Sizes at which TMA wins, with none between them at which plain does.
struct TmaRange {
    std::optional<std::int64_t> after;  ///< The size before it, where TMA does not win yet.
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::optional<std::int64_t> until;  ///< The next size at which plain wins.
};

std::vector<TmaRange> tma_ranges(const std::vector<SizeOutcome>& sizes);

struct Outcome {
    std::vector<SizeOutcome> sizes;  ///< Those with a figure for the baseline.
    int rounds = 0;                  ///< Of the confirmation. With none, figures are the search's.
    bool splits = false;
    bool cannot_run = false;  ///< The baseline fails, or nothing has started.
    bool is_withheld = false;

    /// The largest size with a confirmed gain, else the largest. Null if there is none.
    [[nodiscard]] const SizeOutcome* headline() const;
};

Outcome judge(const Record& record);

/// What the best shapes need.
Assignments settings_for(const Record& record, const Outcome& outcome);

/// Logs are cited inside `folder`.
Findings findings_of(const Record& record, const Outcome& outcome, const std::string& folder);

}  // namespace shmemtune::tune::workload
