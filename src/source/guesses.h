#pragma once

#include <string>

#include "source/syntax.h"

namespace shmemtune {

/// Clang drops a whole statement that has an undeclared name, but keeps one whose names are only
/// broken. These declare such names, for a second parse.
std::string guessed_declarations(const syntax::Unit& unit);

}  // namespace shmemtune
