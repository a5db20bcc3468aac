#pragma once

#include <string>
#include <string_view>

#include "model/kernel.h"

namespace shmemtune {

/// Carries a result out of run_isolated. Only this same executable can read the bytes.
std::string packed(SourceFile file);
SourceFile unpacked(std::string_view bytes);

}  // namespace shmemtune
