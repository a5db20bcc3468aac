#pragma once

#include <functional>
#include <string>
#include <vector>

#include "source/syntax.h"

namespace shmemtune {

struct ParseJob {
    std::string path;
    std::string text;
    std::vector<std::string> arguments;  ///< For clang -cc1.
    std::string declarations;            ///< Read after the prelude.
    std::vector<syntax::Remark> errors;  ///< Those that the declarations hide.
};

/// The unit lives only as long as `use` runs. Call this inside run_isolated.
void parse(const ParseJob& job, const std::function<void(const syntax::Unit&)>& use);

}  // namespace shmemtune
