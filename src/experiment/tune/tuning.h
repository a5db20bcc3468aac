#pragma once

#include "experiment/paired/stored_runner.h"
#include "experiment/tune/history.h"
#include "experiment/tune/request.h"

namespace shmemtune::tune {

enum class TuneOutcome {
    confirmed,
    nothing_better,
    no_lead,  ///< Nothing stood out, but the noise could hide a gain.
    undecided,
    baseline_failed,
    none_allowed,  ///< The baseline is ruled out, and every allowed candidate failed.
    unfinished,
};

constexpr auto names_of(TuneOutcome /*unused*/) {
    return std::to_array<std::string_view>({"confirmed", "nothing-better", "no-lead", "undecided",
                                            "baseline-failed", "none-allowed", "unfinished"});
}

enum class WorthBasis { confirmation, pairs, launches, model, needed };

constexpr auto names_of(WorthBasis /*unused*/) {
    return std::to_array<std::string_view>(
        {"confirmation", "pairs", "launches", "model", "needed"});
}

/// How much faster the winner is with one of its changes than without.
struct ChangeWorth {
    std::size_t factor = 0;
    WorthBasis basis = WorthBasis::model;
    std::optional<Speedup> speedup;  ///< Only if it was measured.
    std::size_t samples = 0;         ///< Pairs, or launches without the change.
    std::string detail;              ///< Why it is needed.
    /// The changes that have no effect without it, and so count in its worth.
    std::vector<std::size_t> dependents;
    std::optional<double> guess;  ///< The model's, where nothing was measured.

    /// Whether its interval leaves room for no gain at all.
    [[nodiscard]] bool may_be_idle() const { return speedup && speedup->low && *speedup->low <= 1; }
};

/// How the search ended.
enum class SearchEnd { budget, settled, builds };

constexpr auto names_of(SearchEnd /*unused*/) {
    return std::to_array<std::string_view>({"budget", "settled", "builds"});
}

/// A run of `tune -- PROGRAM`, as far as it went.
struct Tuning {
    ProgramRequest request;
    std::string folder;
    RunHistory history;
    int most_launches = 0;
    double seconds = 0;  ///< Of all commands.
    PrintedUnit unit;
    std::optional<SearchEnd> search_end;

    TuneOutcome outcome = TuneOutcome::unfinished;
    Finding answer;  ///< With an id, it is among the findings too.
    Findings findings;

    /// The entrant that went, or would have gone, to the confirmation.
    std::optional<std::size_t> lead;
    /// Its arms are the baseline and the lead, and its contrasts the metric and then each guard.
    std::optional<PairedResult> confirmation;
    std::vector<ChangeWorth> worths;  ///< Only of a confirmed gain.
    std::string command;              ///< That launches `best`.
    Candidate unpruned;               ///< The search's best, from which the lead came.

    [[nodiscard]] bool is_confirmed() const { return outcome == TuneOutcome::confirmed; }
    [[nodiscard]] bool is_withheld() const {
        return outcome == TuneOutcome::undecided || outcome == TuneOutcome::unfinished;
    }

    /// The baseline, unless a gain is confirmed.
    [[nodiscard]] const Candidate& best() const {
        return history.entrants[is_confirmed() ? *lead : RunHistory::baseline].candidate;
    }
};

/// Goes on from what the journal holds. If the runner is not live, that is all there is. The
/// request's built factors are the stored ones, once there are any.
Tuning tune_program(ProgramRequest request, Journal& journal, StoredRunner& runner,
                    const ProgressReport& progress = {});

}  // namespace shmemtune::tune
