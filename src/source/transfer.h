#pragma once

#include <string>
#include <string_view>

#include "model/layout.h"

namespace shmemtune {

/// Carries a result out of run_isolated. Only this same executable can read the bytes.
std::string packed(SourceFile file);
std::string packed(LaidOutFile file);
void unpack(std::string_view bytes, SourceFile& file);
void unpack(std::string_view bytes, LaidOutFile& file);

}  // namespace shmemtune
