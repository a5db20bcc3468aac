#pragma once

#include "source/host/host.h"
#include "source/lower/lower.h"

namespace shmemtune {

/// Compares the tokens with the tree. What a kernel or one of its callees lost goes into that
/// kernel's gaps, and the rest is returned. A <<<>>> launch that the tree lacks is read from its
/// tokens, and added to the kernels of that name.
std::vector<Gap> audit(const syntax::Unit& unit, const HostSide& host,
                       std::vector<LoweredKernel>& kernels);

}  // namespace shmemtune
