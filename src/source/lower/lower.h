#pragma once

#include <set>

#include "model/kernel.h"
#include "source/syntax.h"

namespace shmemtune {

struct LoweredKernel {
    Kernel kernel;
    const syntax::Function* function = nullptr;
    std::set<const syntax::Function*> reached;  ///< Itself, and all that was inlined.
    std::set<syntax::TokenIndex> calls;         ///< Of the API.
    syntax::TokenIndex first_error = 0;
};

/// All but its launches, and the gaps that the audit finds.
LoweredKernel lower_kernel(const syntax::Unit& unit, const syntax::Function& kernel);

}  // namespace shmemtune
