#include <optional>

#include "report/html/blocks.h"
#include "report/html/markup.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::html {
namespace {

/// A cell that is longer may wrap.
constexpr std::size_t longest_unbroken_cell = 26;

/// The characters before the decimal point, if the cell starts with a quantity: "-2.5 us", "4K".
std::optional<std::size_t> whole_part(std::string_view cell) {
    const std::size_t sign = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
    const std::size_t end = std::min(cell.find_first_not_of("0123456789,", sign), cell.size());
    if (end == sign || contains(first_word(cell), ":")) return std::nullopt;
    return end;
}

/// The longest whole part in a column of quantities, and 0 for any other column.
std::size_t decimal_place(const Table& table, std::size_t column) {
    std::size_t widest = 0;
    std::size_t quantities = 0;
    std::size_t others = 0;
    for (const auto& row : table.rows) {
        if (column >= row.size() || row[column].empty()) continue;
        const auto whole = whole_part(row[column]);
        ++(whole ? quantities : others);
        widest = std::max(widest, whole.value_or(0));
    }
    return quantities > others ? widest : 0;
}

std::string cell_markup(const std::string& cell, std::size_t place) {
    const std::size_t indent = place == 0 ? 0 : place - whole_part(cell).value_or(place);
    return formatted(
        "<td{}{}>{}</td>", cell.size() > longest_unbroken_cell ? " class=\"long\"" : "",
        indent > 0 ? formatted(" style=\"text-indent:{}ch\"", indent) : "", prose(cell));
}

}  // namespace

std::string markup_of(const Table& table) {
    std::string markup = "<div class=\"scroll\"><table>\n<thead><tr>";
    std::vector<std::size_t> places;
    for (const std::string& title : table.header) {
        markup += formatted("<th>{}</th>", prose(title));
        places.push_back(decimal_place(table, places.size()));
    }
    markup += "</tr></thead>\n<tbody>\n";
    for (const auto& row : table.rows) {
        markup += "<tr>";
        for (std::size_t column = 0; column < std::min(row.size(), places.size()); ++column)
            markup += cell_markup(row[column], places[column]);
        markup += "</tr>\n";
    }
    return markup + "</tbody></table></div>\n";
}

}  // namespace shmemtune::html
