#pragma once

#include <string>

#include "report/document.h"

namespace shmemtune {

/// Prose and tables fit 100 columns; code and commands are never wrapped.
std::string print_text(const Document& document, bool colour);

std::string print_markdown(const Document& document);

}  // namespace shmemtune
