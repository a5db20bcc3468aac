#pragma once

#include <string>
#include <variant>

#include "report/chart.h"

namespace shmemtune {

/// What a `Figure` shows.
struct Picture {
    std::variant<Chart> content;
    std::string caption;  ///< Prose: how to read it.
};

}  // namespace shmemtune
