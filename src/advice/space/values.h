#pragma once

#include <optional>
#include <string>
#include <vector>

namespace shmemtune::tune {

inline constexpr std::size_t most_levels = 256;
inline constexpr std::size_t most_factors = 64;

/// The number that orders a value of the variable or parameter: 4096 for 4K. None for text, and for
/// a setting's special values, such as a 0 that means automatic.
std::optional<double> place_in_order(std::string_view name, const std::string& value);

/// With `1..8` counted out, and `4K:1M` doubled out if it is the only such item among numbers.
/// Throws UserError, which names `flag`, for a malformed `..` range and past `most_levels`.
std::vector<std::optional<std::string>> with_ranges_expanded(
    const std::vector<std::optional<std::string>>& values, const std::string& flag);

/// Of expanded values, the one text among numbers that reads like `32:1000`, which does not double.
std::optional<std::string> failed_doubling(const std::vector<std::optional<std::string>>& values);

}  // namespace shmemtune::tune
