#pragma once

#include <string>
#include <vector>

#include "model/kernel.h"

namespace shmemtune::test {

/// Reads the code as a file named kernel.cu, which is gone afterwards. It needs no #include.
SourceFile parse_cuda(const std::string& code, std::vector<std::string> flags = {});

}  // namespace shmemtune::test
