#pragma once

#include "source/lower/lower.h"

namespace shmemtune {

/// Reads the launch whose <<< is this token, where Clang kept none. False if no kernel here has
/// the name that stands before it.
bool add_launch_from_tokens(const syntax::Unit& unit, syntax::TokenIndex opening,
                            std::vector<LoweredKernel>& kernels);

}  // namespace shmemtune
