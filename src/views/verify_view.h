#pragma once

#include "experiment/tma/verification.h"
#include "report/document.h"
#include "views/json.h"

namespace shmemtune {

/// The decision and its reason, with where the PEs were if anything was timed.
std::string verification_summary(const Verification& verification);

/// The fields `Eligibility`, `Unverified` and `Validation`, once the kernel was seen to run.
std::string seen_eligibility(const TmaProof& proof);
std::string left_unverified(const Verification& verification,
                            const std::vector<std::string>& from_review);
std::string checks_that_ran(const Verification& verification);

/// A section of the tma report. Like the JSON, it leaves the findings to that.
Document verification_document(const Verification& verification);

Json verification_json(const Verification& verification);

}  // namespace shmemtune
