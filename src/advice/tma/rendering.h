#pragma once

#include <map>

#include "advice/tma/text_style.h"

namespace shmemtune::tma {

struct Edit {
    TextRange range;
    std::string text;
};

/// What happens to one statement.
struct Surroundings {
    Lines before;
    Lines after;
    bool is_removed = false;
    bool is_enclosed = false;
};

/// The file's text with the edits, and with braces and line feeds wherever the new lines need them.
std::string rendered(const LaidOutFile& file, const TextStyle& style,
                     const std::map<std::size_t, Surroundings>& surroundings,
                     std::vector<Edit> edits);

}  // namespace shmemtune::tma
