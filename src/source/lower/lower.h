#pragma once

#include <functional>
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

/// The written statement that a token belongs to, if that is to be marked. See KernelLayout.
using StatementMarks = std::function<std::optional<std::size_t>(syntax::TokenIndex)>;

/// All but its launches, and the gaps that the audit finds.
LoweredKernel lower_kernel(const syntax::Unit& unit, const syntax::Function& kernel,
                           const StatementMarks& marks = {});

}  // namespace shmemtune
