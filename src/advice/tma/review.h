#pragma once

#include "advice/tma/tma_advice.h"

namespace shmemtune::tma {

/// The findings on an assessed kernel: its blockers, where it breaks the protocol if it registers,
/// and where TMA is likely to lose.
void review(const Subject& subject, std::span<const KernelProfile> profiles,
            const TmaKernel& kernel, bool wants_direct, Findings& findings);

}  // namespace shmemtune::tma
