#pragma once

#include <istream>
#include <string>

#include "model/startup_log.h"

namespace shmemtune {

/// Reads one job's output, of any debug level. Standard output and standard error may come
/// mixed or one after the other. A transport that any PE loses counts as lost.
StartupLog read_startup_log(std::istream& input, const std::string& name);

}  // namespace shmemtune
