#pragma once

#include <string>

#include "report/document.h"

/// The markup of each kind of block.
namespace shmemtune::html {

/// A heading's or an item's text, with the severity of a finding as a badge.
std::string with_severity(std::string_view text);

std::string markup_of(const Paragraph& paragraph);
std::string markup_of(const List& list);
std::string markup_of(const Links& links);
std::string markup_of(const Table& table);
std::string markup_of(const Code& code);
std::string markup_of(const Figure& figure);

}  // namespace shmemtune::html
