#pragma once

#include "model/layout.h"
#include "source/syntax.h"

namespace shmemtune {

/// For the kernels of this name, which has no scope or template arguments; for all if it is empty.
LaidOutFile lay_out(const syntax::Unit& unit, SourceFile source, std::string_view name);

}  // namespace shmemtune
