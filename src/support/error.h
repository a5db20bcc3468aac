#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace shmemtune {

/// Wrong usage or unreadable input. The message is written for the user.
class UserError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A fault in one input. Line 0 stands for the whole file.
class InputError : public UserError {
public:
    InputError(const std::string& file, std::size_t line, const std::string& message)
        : UserError(file + (line > 0 ? ":" + std::to_string(line) : "") + ": " + message) {}
};

}  // namespace shmemtune
