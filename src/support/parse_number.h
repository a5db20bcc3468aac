#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace shmemtune {

/// The whole text, as `std::from_chars` reads it with the given base or format.
template <typename Number, typename... Form>
std::optional<Number> parse_whole(std::string_view text, Form... form) {
    Number value = 0;
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, value, form...);
    return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

/// A finite number such as "1,024.5", whose `decimal_mark` is a point or a comma. The other of the
/// two, a blank or an apostrophe may stand between groups of three digits, and nowhere else.
std::optional<double> parse_grouped(std::string_view text, char decimal_mark);

/// A count from a table that may have been through a spreadsheet, which writes 3 as "3.0".
std::optional<int> parse_count_cell(std::string_view cell);

}  // namespace shmemtune
