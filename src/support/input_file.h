#pragma once

#include <fstream>
#include <string>

/// Files that the user names. Each function throws InputError, in the same words for every command.
namespace shmemtune {

std::ifstream open_input(const std::string& path);

/// As `read_text` gives it, and under its limits.
std::string read_input(const std::string& path);

}  // namespace shmemtune
