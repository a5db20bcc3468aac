#pragma once

#include <string_view>

namespace shmemtune::html {

/// For light and dark screens of any width, and for paper.
std::string_view style_sheet();

}  // namespace shmemtune::html
