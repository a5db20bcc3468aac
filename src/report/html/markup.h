#pragma once

#include <string>
#include <string_view>

/// Every text reaches the page through one of these two.
namespace shmemtune::html {

/// Printable, and safe in an element or in a quoted attribute. Tabs and line feeds stay.
std::string escape(std::string_view text);

/// Escaped, with `backquotes` as code.
std::string prose(std::string_view text);

}  // namespace shmemtune::html
