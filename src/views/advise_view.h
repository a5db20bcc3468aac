#pragma once

#include "advice/advice.h"
#include "report/document.h"
#include "views/tma_view.h"

namespace shmemtune {

Document advise_document(const Advice& advice, const Job& job);

/// With the assessment of a kernel for TMA, which stands apart from the network's advice.
Document advise_document_with(const Advice& advice, const Job& job, const TmaReport* tma);

}  // namespace shmemtune
