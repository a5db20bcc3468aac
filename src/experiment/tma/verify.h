#pragma once

#include "experiment/tma/verification.h"

namespace shmemtune {

/// Builds, checks, proves and times the subject in scratch copies, of which only the logs remain.
/// Throws UserError if the baseline does not build, and after an interrupt.
Verification verify_tma(const VerifySubject& subject, const VerifySettings& settings,
                        const ProgressReport& progress);

}  // namespace shmemtune
