#pragma once

namespace shmemtune::fuzz {

/// CUDA source is parsed and lowered in a child process. From here on, what our code covers there
/// guides the fuzzer, and a sanitizer's report or a failed assertion there is a finding. A crash of
/// Clang itself stays what it is in the product: a refusal of the file.
void watch_children();

}  // namespace shmemtune::fuzz
