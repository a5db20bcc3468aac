#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace shmemtune {

/// shmemtune(1), in the language of man(7). `date` is like 2026-01-31.
std::string manual_page(const std::vector<Command>& commands, std::string_view date);

}  // namespace shmemtune
