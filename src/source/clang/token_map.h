#pragma once

#include <llvm/ADT/DenseMap.h>

#include "source/syntax.h"

namespace clang {
class ASTContext;
}

namespace shmemtune {

/// From Clang's raw locations, which tell apart even the tokens of one macro use.
using TokenMap = llvm::DenseMap<unsigned, syntax::TokenIndex>;

/// Copies the user's functions, and those of the prelude that they call, into the unit.
void translate(clang::ASTContext& context, const TokenMap& tokens, syntax::Unit& unit);

}  // namespace shmemtune
