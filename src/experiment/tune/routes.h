#pragma once

#include "advice/space/fallback.h"
#include "experiment/tune/history.h"

namespace shmemtune::tune {

/// What the launches' logs have shown of the routes that NVSHMEM took.
class Routes {
public:
    explicit Routes(const PlannedSpace& planned);

    /// Takes in a launch that ended well, and says why its candidate is out if it fell back.
    std::optional<Elimination> judge(const Candidate& candidate, const Attempt& attempt);

    /// Of all candidates that ask for the same route. None if no launch was meant to show it.
    [[nodiscard]] std::optional<RouteCheck> of_its_kind(const Candidate& candidate) const;

    /// By its own launches alone, since any setting may be what a transport starts or fails on.
    [[nodiscard]] std::optional<RouteCheck> of_itself(const Candidate& candidate) const;

    /// Where other candidates showed that its route falls back.
    [[nodiscard]] std::optional<Elimination> why_out(const Candidate& candidate) const;

    [[nodiscard]] const RouteCheck& of_baseline() const { return of_baseline_; }

    /// 1 if a winner may ask for another route than the baseline, and else 0.
    [[nodiscard]] int launches_for_proof() const { return launches_for_proof_; }

    [[nodiscard]] bool shares_gpu() const { return shares_gpu_; }

private:
    const PlannedSpace& planned_;
    std::map<std::string, RouteCheck> by_kind_;  ///< By proof_key.
    std::map<std::string, int> fallbacks_;       ///< Of proofs, by the same key.
    std::map<Candidate, RouteCheck> by_candidate_;
    RouteCheck of_baseline_;
    int launches_for_proof_ = 0;
    bool shares_gpu_;
};

}  // namespace shmemtune::tune
