#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace shmemtune {

/// "1 port", "2 ports".
std::string count_of(std::size_t count, std::string_view noun);

/// "a, b and c". A long list is cut to its first few items and a count.
std::string list_of(const std::vector<std::string>& items, std::string_view conjunction = "and");

/// "0-3,6", in the order given: the form that `--gpus` takes.
std::string number_ranges(const std::vector<int>& numbers);

/// The text with a capital first and a full stop last.
std::string sentence(std::string text);

}  // namespace shmemtune
