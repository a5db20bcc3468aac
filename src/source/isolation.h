#pragma once

#include <functional>
#include <string>

namespace shmemtune {

/// Runs the work in a copy of this process, since Clang cannot be stopped part way, and can
/// overflow its stack. Throws InputError, naming `path`, if it dies or runs past a limit.
std::string run_isolated(const std::string& path, const std::function<void()>& work);

/// A result that stands if the work goes on to fail.
void offer(std::string_view result);

/// These end the work, with its result or with the reason for the InputError. Nothing is unwound.
[[noreturn]] void deliver(std::string_view result);
[[noreturn]] void refuse(std::string_view reason);

}  // namespace shmemtune
