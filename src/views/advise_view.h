#pragma once

#include "advice/advice.h"
#include "report/document.h"

namespace shmemtune {

Document advise_document(const Advice& advice, const Job& job);

}  // namespace shmemtune
