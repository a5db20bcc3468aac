#pragma once

#include <string>
#include <vector>

#include "source/front_end.h"

namespace shmemtune {

/// The arguments of clang -cc1.
std::vector<std::string> parser_arguments(const SourceRequest& request);

}  // namespace shmemtune
