#pragma once

#include "advice/tma/tma_advice.h"
#include "experiment/tma/verification.h"
#include "report/document.h"
#include "views/json.h"

namespace shmemtune {

/// The advice, and what the command did with it.
struct TmaReport {
    enum class Action { assessed, printed, applied };

    TmaAdvice advice;
    Action action = Action::assessed;
    std::string diff;     ///< Empty unless a patch was asked for and given.
    std::string command;  ///< The one that was run, without what it was to do.
    std::string flags;    ///< The compiler's, with the `--` before them.
    std::optional<Verification> verification;
};

std::string_view outcome_of(const TmaReport& report, const TmaKernel& kernel);

/// One sentence: what to do.
std::string tma_headline(const TmaReport& report, const TmaKernel& kernel);

/// The fields and tables of each kernel, under headings of this level.
void add_tma_details(Document& document, int level, const TmaReport& report);

Document tma_document(const TmaReport& report, bool shows_diff);

/// Adds its keys to the object.
Json tma_json(const TmaReport& report, Json json);

}  // namespace shmemtune
