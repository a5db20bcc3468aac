#pragma once

#include "experiment/tma/verification.h"

namespace shmemtune {

/// The arm under Compute Sanitizer, which watches only these kernels.
Arm sanitized(Arm arm, SanitizerTool tool, const std::vector<std::string>& kernels);

/// It passes only if the tool watched the program to its end.
VerifyCheck read_sanitizer(const ArmOutput& output);

}  // namespace shmemtune
