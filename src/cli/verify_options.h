#pragma once

#include "advice/tma/tma_advice.h"
#include "cli/command.h"
#include "experiment/tma/verification.h"

namespace shmemtune {

/// --verify and its own flags. The command also takes `paired_options`.
OptionGroup verify_options();

/// None without --verify. Throws UserError for a flag that would go unused.
std::optional<VerifySettings> read_verify_settings(const Invocation& invocation,
                                                   const Console& console);

/// `patched` is none if the file is to be verified as it stands.
VerifySubject verify_subject(const TmaAdvice& advice, const std::string& original,
                             const std::optional<std::string>& patched);

/// With progress on standard error.
Verification run_verification(const VerifySubject& subject, const VerifySettings& settings,
                              Console& console);

}  // namespace shmemtune
