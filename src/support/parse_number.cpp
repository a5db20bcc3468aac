#include "support/parse_number.h"

#include <cmath>

#include "support/text.h"

namespace shmemtune {

std::optional<double> parse_grouped(std::string_view text, char decimal_mark) {
    const char grouping = decimal_mark == '.' ? ',' : '.';
    const std::string_view whole =
        text.substr(0, std::min(text.find_first_of("eE"), text.find(decimal_mark)));
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != grouping && text[at] != ' ' && text[at] != '\'') {
            plain += text[at] == decimal_mark ? '.' : text[at];
        } else if (at >= whole.size() || (whole.size() - at) % 4 != 0 || whole.starts_with('0')) {
            return std::nullopt;
        }
    }
    const auto value = parse_whole<double>(plain);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<int> parse_count_cell(std::string_view cell) {
    return parse_count(cell.ends_with(".0") ? cell.substr(0, cell.size() - 2) : cell);
}

}  // namespace shmemtune
