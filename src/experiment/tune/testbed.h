#pragma once

#include "experiment/paired/launch_reader.h"
#include "experiment/tune/outages.h"
#include "experiment/tune/routes.h"
#include "experiment/tune/stage_plan.h"
#include "experiment/tune/variant_builds.h"

namespace shmemtune::tune {

/// Builds, launches and judges candidates within the budget, and keeps the history. That is read
/// back from the store alone, so it does not depend on how the candidates were chosen.
class Testbed {
public:
    Testbed(const ProgramRequest& request, Ledger& ledger, ProgressReport progress);

    /// Takes in the stored launches, and runs a check that a break left undone. Throws RunBroken.
    void recall();

    /// Its index among the entrants, to which it is added if it is new.
    std::size_t enter(const Candidate& candidate);
    [[nodiscard]] std::optional<std::size_t> find(const Candidate& candidate) const;

    /// False if nothing was launched: its build failed, or the budget is spent. After a failure it
    /// may launch the baseline too. Throws RunBroken, also if that no longer runs.
    bool launch(std::size_t entrant, RunStage stage, int round = 0);

    /// For what no single launch shows.
    void eliminate(std::size_t entrant, const Elimination& why);

    /// Also where another candidate showed that its build fails, or that its route falls back.
    [[nodiscard]] std::optional<Elimination> why_out(const Candidate& candidate) const;
    [[nodiscard]] bool is_out(std::size_t entrant) const;

    /// Under a budget of time it follows the pace so far.
    [[nodiscard]] StagePlan plan() const;

    /// How many more launches of known candidates the budget holds.
    [[nodiscard]] int repeats_left() const;

    [[nodiscard]] int most_launches() const { return most_launches_; }

    /// Whether the baseline was last launched before a break, and so perhaps on another machine.
    [[nodiscard]] bool is_baseline_from_before_break() const;

    const ProgramRequest& request;
    Ledger& ledger;
    RunHistory history;
    VariantBuilds builds{request, ledger, history};
    LaunchReader reader{request.paired};
    Routes routes{request.planned};

private:
    void recall_entrants();
    bool build_and_launch(std::size_t entrant, RunStage stage, int round);
    [[nodiscard]] std::chrono::seconds launch_limit(std::size_t entrant) const;
    void take(std::size_t entrant, RunStage stage, int round);
    std::optional<Elimination> judge(const CheckedOutput& checked, Attempt& attempt);
    [[nodiscard]] std::string lost_matches(const Attempt& attempt) const;
    void record(Attempt attempt, const std::optional<Elimination>& failure);
    [[nodiscard]] StagePlanner::Pace pace() const;
    void announce(std::string_view doing) const;

    ProgressReport progress_;
    StagePlanner planner_{request.space()};
    int most_launches_;
    std::map<Candidate, std::size_t> entered_;
    Outages outages_{ledger, history};
    std::size_t recalled_ = 0;  ///< Of the attempts.
};

}  // namespace shmemtune::tune
