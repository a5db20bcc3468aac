#pragma once

#include <optional>
#include <string>

#include "experiment/paired/arm.h"
#include "model/finding.h"
#include "stats/paired_verdict.h"

/// What every test of a change ends in: checks, and a decision with its reason.
namespace shmemtune {

enum class CheckStatus { not_run, passed, failed };

constexpr auto names_of(CheckStatus /*unused*/) {
    return std::to_array<std::string_view>({"not-run", "passed", "failed"});
}

struct RunCheck {
    CheckStatus status = CheckStatus::not_run;
    std::string detail;  ///< What was seen, or why it was not run.
    std::string log;

    [[nodiscard]] bool failed() const { return status == CheckStatus::failed; }
    [[nodiscard]] bool passed() const { return status == CheckStatus::passed; }
};

enum class ChangeDecision { keep, revise, revert, gather_evidence };

constexpr auto names_of(ChangeDecision /*unused*/) {
    return std::to_array<std::string_view>({"keep", "revise", "revert", "gather-evidence"});
}

struct Ruling {
    ChangeDecision decision = ChangeDecision::gather_evidence;
    std::string id;  ///< Of its finding. Empty if all that was asked for went well.
    std::string reason;
    std::string fix;
    std::string log;

    [[nodiscard]] bool withholds() const {
        return decision == ChangeDecision::gather_evidence && !id.empty();
    }

    /// None without an id.
    [[nodiscard]] Findings findings() const;
};

using Objection = std::optional<Ruling>;

/// The line of a failed build that says most.
std::string build_failure(const ArmOutput& build);

}  // namespace shmemtune
