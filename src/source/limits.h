#pragma once

#include <cstddef>

/// docs/formats.md states these.
namespace shmemtune::limits {

// Past these, the file is refused.
inline constexpr int processor_seconds = 10;
inline constexpr int elapsed_seconds = 60;
inline constexpr long memory_mebibytes = 1024;
inline constexpr std::size_t tokens = 3'000'000;
inline constexpr int template_depth = 256;
inline constexpr int include_depth = 200;  ///< Clang's own.
inline constexpr int bracket_depth = 256;
inline constexpr int expression_depth = 1000;

// Past these, a kernel has a gap.
inline constexpr std::size_t call_depth = 32;
inline constexpr std::size_t inlined_calls = 20'000;

}  // namespace shmemtune::limits
