#pragma once

#include <string>
#include <string_view>

#include "report/document.h"

namespace shmemtune {

/// Prose and tables fit 100 columns; code and commands are never wrapped.
std::string print_text(const Document& document, bool colour);

std::string print_markdown(const Document& document);

/// One page, which runs no script and loads nothing. `maker` is the program and its version.
std::string print_html(const Document& document, std::string_view maker);

}  // namespace shmemtune
