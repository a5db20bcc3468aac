#pragma once

#include "experiment/tma/proof.h"
#include "model/finding.h"

namespace shmemtune {

enum class VerifyDecision { keep, revise, revert, gather_evidence };

constexpr auto names_of(VerifyDecision /*unused*/) {
    return std::to_array<std::string_view>({"keep", "revise", "revert", "gather-evidence"});
}

enum class CheckStatus { not_run, passed, failed };

constexpr auto names_of(CheckStatus /*unused*/) {
    return std::to_array<std::string_view>({"not-run", "passed", "failed"});
}

struct VerifyCheck {
    CheckStatus status = CheckStatus::not_run;
    std::string detail;  ///< How it failed, or why it was not run.
    std::string log;

    [[nodiscard]] bool failed() const { return status == CheckStatus::failed; }
};

struct SanitizerCheck {
    SanitizerTool tool;
    VerifyCheck check;
};

/// What the patched build under ENABLE is timed against.
enum class BaselineKind { none, original, given_file, same_build };

constexpr auto names_of(BaselineKind /*unused*/) {
    return std::to_array<std::string_view>({"none", "original", "given-file", "same-build"});
}

/// The arms of `runs` and its contrasts, in order. There may be no ablation.
struct VerifyTiming {
    static constexpr std::size_t patched_arm = 0;
    static constexpr std::size_t baseline_arm = 1;
    static constexpr std::size_t ablation_arm = 2;

    PairedResult runs;

    [[nodiscard]] const ContrastResult& gain() const { return runs.contrasts.front(); }
    [[nodiscard]] const ContrastResult* ablation() const {
        return runs.contrasts.size() > 1 ? &runs.contrasts[1] : nullptr;
    }
};

struct Verification {
    VerifySettings settings;
    std::string folder;  ///< Of the logs.
    std::vector<std::string> left_out;
    std::string objection;  ///< The subject's.
    BaselineKind baseline = BaselineKind::none;

    VerifyCheck build;  ///< Of the patched file.
    VerifyCheck baseline_results;
    VerifyCheck enabled_results;
    VerifyCheck disabled_results;
    std::vector<SanitizerCheck> sanitizers;
    TmaProof proof;
    std::optional<VerifyTiming> timing;

    VerifyDecision decision = VerifyDecision::gather_evidence;
    std::string reason;
    /// It could not do what was asked. Without timing, to gather evidence can be the whole answer.
    bool withheld = false;
    Findings findings;

    [[nodiscard]] bool passed() const { return !withheld && !has_error(findings); }
};

}  // namespace shmemtune
