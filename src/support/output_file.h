#pragma once

#include <string>
#include <string_view>

namespace shmemtune {

/// Replaces the file in one step, so that a failure leaves the old one whole.
void write_file(const std::string& path, std::string_view text);

/// With any that are missing above it.
void make_folders(const std::string& path);

}  // namespace shmemtune
