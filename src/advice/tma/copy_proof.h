#pragma once

#include "advice/tma/direct.h"

namespace shmemtune::tma {

/// Whether, under every launch of the instance, the candidate's put sends exactly what the copy
/// wrote, while the tile is unchanged. If so, fills in the rest of the candidate.
bool is_exact_copy(const Subject& subject, const Kernel& instance, const WrittenCopy& copy,
                   DirectCandidate& candidate);

}  // namespace shmemtune::tma
