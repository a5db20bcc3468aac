#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/tma/placement.h"
#include "experiment/tma/verify_request.h"

namespace shmemtune {

// clang-format off
enum class ProofGate { policy, architecture, release, registration, peer, alignment, size, threads,
                       donation, not_reached };
// clang-format on

constexpr auto names_of(ProofGate /*unused*/) {
    return std::to_array<std::string_view>({"policy", "architecture", "release", "registration",
                                            "peer", "alignment", "size", "threads", "donation",
                                            "not-reached"});
}

struct FailedGate {
    ProofGate gate;
    std::string seen;
    std::string fix;
    bool rules_out_target = false;  ///< No change to the kernel or its build would pass it.
};

/// Only a copy instruction that was seen to execute is `ran`.
enum class ProofStatus { unknown, ran, gates_hold, did_not_run };

constexpr auto names_of(ProofStatus /*unused*/) {
    return std::to_array<std::string_view>({"unknown", "ran", "gates-hold", "did-not-run"});
}

enum class SeenRoute { staged, direct_put, get_to_shared };

constexpr auto names_of(SeenRoute /*unused*/) {
    return std::to_array<std::string_view>({"staged", "direct-put", "get-to-shared"});
}

struct CallProof {
    VerifyTransfer transfer;
    ProofStatus status = ProofStatus::unknown;
    std::optional<SeenRoute> route;
    std::vector<FailedGate> failed;  ///< By some of its calls; others may have run.
};

struct TmaProof {
    ProofStatus status = ProofStatus::unknown;
    std::string problem;  ///< Why it is unknown.
    std::string remedy;
    std::vector<FailedGate> failed;  ///< By the kernel as a whole.
    std::vector<CallProof> calls;
    std::optional<std::string> nvshmem;
    PePlacement placement;
    bool only_to_itself = false;  ///< No transfer that passed the gates went to another PE.
    std::string log;

    /// The kernel's, then each call's.
    [[nodiscard]] std::vector<FailedGate> all_failed() const;
};

/// From a launch of the instrumented build under ENABLE. One that failed may have left events out,
/// so it can show that TMA ran, or that a gate failed, but not that a call was never reached.
TmaProof prove_tma(const std::vector<VerifyTransfer>& sites, const ArmOutput& launch);

/// What kept NVSHMEM from following the variable, if the kernel saw another policy.
std::optional<FailedGate> policy_override(const ProbeEvents& events, bool enabled);

}  // namespace shmemtune
