#include "experiment/compare/table_grid.h"

#include <optional>
#include <span>
#include <utility>

#include "evidence/log/launcher_prefix.h"
#include "evidence/readers/paste.h"
#include "experiment/compare/table_cell.h"
#include "experiment/compare/table_headings.h"
#include "experiment/compare/unit.h"
#include "support/csv.h"
#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::compare {
namespace {

using Cells = std::vector<std::string>;

struct TextLine {
    std::size_t number = 0;
    std::string text;
    std::size_t indent = 0;
};

/// The lines of a drawn box become bars and dashes.
std::string with_plain_borders(std::string line) {
    for (std::size_t at = 0; at + 2 < line.size(); ++at) {
        const std::string_view sign = std::string_view(line).substr(at, 3);
        if (!sign.starts_with("\xe2\x94") && !sign.starts_with("\xe2\x95")) continue;
        line.replace(at, 3, 1, is_one_of(sign, {"\u2502", "\u2503", "\u2551"}) ? '|' : '-');
    }
    return line;
}

/// Without rules, fences, prompts and empty rows.
std::vector<TextLine> lines_of(std::string_view text, const std::string& file) {
    if (std::cmp_greater(std::ranges::count(text, '\n'), most_table_lines))
        throw InputError(file, 0,
                         formatted("is over a table's limit of {} lines", most_table_lines));
    std::vector<TextLine> lines;
    std::size_t number = 0;
    for (const std::string_view raw : split(text, '\n')) {
        ++number;
        const std::string clean = with_plain_borders(without_terminal_codes(raw));
        std::string_view rest = clean;
        std::string source;
        if (take_prefixes(rest, source) || rest.starts_with("```") || istarts_with(rest, "sep=") ||
            trim(rest, " \t|+-=:,;\"_`*").empty())
            continue;
        const auto indent = static_cast<std::size_t>(rest.data() - clean.data());
        lines.push_back({number, std::string(rest), indent});
    }
    return lines;
}

Cells cells_of(std::string_view line, char separator) {
    if (separator == ' ') {
        const auto cells = cells_between_blanks(line);
        return {cells.begin(), cells.end()};
    }
    if (separator == '|' && line.starts_with('|')) line.remove_prefix(1);
    Cells cells = split_csv(line, separator);
    for (std::string& cell : cells) cell = join(words(trim(cell, " *`"), " \t"), " ");
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

bool is_figure(const std::string& cell) {
    return split_number(cell).has_value();
}

/// Prose can start with a number too, but is mostly words.
bool is_data_row(const Cells& cells, char separator) {
    const auto figures = std::ranges::count_if(cells, is_figure);
    const auto missing = std::ranges::count_if(cells, is_missing_cell);
    return figures >= 2 && std::ranges::any_of(cells, is_size_cell) &&
           (separator != ' ' || 2 * (figures + missing) > std::ssize(cells));
}

bool is_row_of_units(const Cells& cells) {
    return !cells.empty() && std::ranges::all_of(cells, [](const std::string& cell) {
        const std::string_view bare = trim(cell, "()[]#");
        return parse_unit(bare) || size_unit(bare);
    }) && !size_unit(cells.back());
}

/// Headings may be numbers, such as releases, but then the size's heading shows the header.
bool is_header(const Cells& cells, char separator) {
    return !cells.empty() &&
           (!is_data_row(cells, separator) || std::ranges::any_of(cells, is_size_heading));
}

struct Layout {
    char separator = ' ';
    std::size_t header = 0;
    std::size_t first_row = 0;
};

std::optional<Layout> layout_with(const std::vector<TextLine>& lines, char separator) {
    Cells above;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        Cells cells = cells_of(lines[i].text, separator);
        if (i == 0 || is_header(cells, separator) || !is_header(above, separator)) {
            above = std::move(cells);
            continue;
        }
        const std::size_t header = i - (i > 1 && is_row_of_units(above) ? 2 : 1);
        const Cells headings = cells_of(lines[header].text, separator);
        // Tabs that only align leave empty cells.
        const bool has_gap = separator == '\t' && includes(headings, "");
        if (separator == ' ' || (headings.size() + 1 >= cells.size() && !has_gap &&
                                 (headings.size() > 1 || separator == '\t')))
            return Layout{separator, header, i};
        return std::nullopt;
    }
    return std::nullopt;
}

/// Puts each cell of an aligned row under the one of a full row that it overlaps.
std::optional<Cells> by_position(const TextLine& line, const TextLine& full) {
    const auto span_of = [](const TextLine& owner, std::string_view cell) {
        const std::size_t start = owner.indent + (cell.data() - owner.text.data());
        return std::pair(start, start + cell.size());
    };
    const auto columns = cells_between_blanks(full.text);
    if (!contains(full.text, "  ")) return std::nullopt;
    Cells cells(columns.size());
    for (const std::string_view cell : cells_between_blanks(line.text)) {
        const auto overlaps = [&, own = span_of(line, cell)](std::string_view column) {
            const auto [start, end] = span_of(full, column);
            return start < own.second && own.first < end;
        };
        if (std::ranges::count_if(columns, overlaps) != 1) return std::nullopt;
        std::string& place = cells[std::ranges::find_if(columns, overlaps) - columns.begin()];
        if (!place.empty()) return std::nullopt;
        place = cell;
    }
    return cells;
}

class GridReader {
public:
    GridReader(const std::vector<TextLine>& lines, const Layout& layout, const std::string& file)
        : lines_(lines), layout_(layout), file_(file) {}

    Grid read(const Cells& known) {
        Grid grid{.separator = layout_.separator};
        for (std::size_t i = layout_.header; i-- > 0;) grid.titles.push_back(lines_[i].text);
        const std::vector<const TextLine*> rows = data_lines();
        if (rows.empty())
            throw InputError(file_, lines_[layout_.header].number, "no row of figures follows");
        const TextLine& widest = **std::ranges::max_element(
            rows, {}, [&](const TextLine* row) { return cells(*row).size(); });
        grid.header = {lines_[layout_.header].number, headings(cells(widest).size(), known)};
        const Cells& header = grid.header.cells;
        const auto likeness = [](const std::string& heading) {
            if (!is_size_heading(heading) || icontains(heading, "chunk")) return 0;
            return bytes_by_heading(heading) ? 2 : 1;
        };
        grid.size_column = std::ranges::max_element(header, {}, likeness) - header.begin();
        for (const TextLine* row : rows) grid.rows.push_back(fitted(*row, widest, header.size()));
        return grid;
    }

private:
    [[nodiscard]] Cells cells(const TextLine& line) const {
        return cells_of(line.text, layout_.separator);
    }

    [[nodiscard]] std::vector<const TextLine*> data_lines() const {
        const Cells header = cells(lines_[layout_.header]);
        const std::size_t width = cells(lines_[layout_.first_row]).size();
        std::vector<const TextLine*> rows;
        const TextLine* other_header = nullptr;
        bool follows_text = false;
        for (const TextLine& line : std::span(lines_).subspan(layout_.first_row)) {
            const Cells row = cells(line);
            if (row.empty() || (row == header && !follows_text)) continue;
            follows_text = is_header(row, layout_.separator);
            // A row with a word in place of a figure must not vanish.
            if (follows_text && row.size() == width && is_size_cell(row.front()) &&
                (layout_.separator != ' ' || width <= 3))
                follows_text = false;
            if (follows_text) {
                if (row.size() > 1 && is_size_heading(row.front())) other_header = &line;
            } else if (other_header != nullptr) {
                throw InputError(file_, other_header->number,
                                 "a second table starts here; give one table at a time");
            } else {
                rows.push_back(&line);
            }
        }
        return rows;
    }

    [[nodiscard]] Cells headings(std::size_t width, const Cells& known) const {
        const TextLine& line = lines_[layout_.header];
        if (width > most_table_columns) {
            throw InputError(file_, line.number,
                             formatted("is over the limit of {} columns", most_table_columns));
        }
        const std::string_view text = trim(line.text, "# ");
        auto found = layout_.separator == ' ' ? split_header(text, width, known)
                                              : cells_of(text, layout_.separator);
        if (!found) {
            throw InputError(
                file_, line.number,
                formatted("the header is ambiguous: it does not show where each of the {} headings "
                          "ends. Name two with --a and --b, or put | between them",
                          width));
        }
        // The corner above the sizes is empty, and its tab is gone with the line's indent.
        if (found->size() + 1 == width && layout_.separator == '\t' && line.indent > 0)
            found->emplace(found->begin());
        if (layout_.first_row - layout_.header == 2) {
            const TextLine& below = lines_[layout_.header + 1];
            Cells units = cells(below);
            if (layout_.separator == ' ') {
                const auto parts = words(below.text, " \t#");
                units.assign(parts.begin(), parts.end());
            }
            if (units.size() + 1 == found->size()) units.emplace(units.begin());
            for (std::size_t i = 0; i < units.size() && units.size() == found->size(); ++i) {
                if (!units[i].empty()) (*found)[i] += formatted(" ({})", trim(units[i], "()[]"));
            }
        }
        return *found;
    }

    [[nodiscard]] GridRow fitted(const TextLine& line, const TextLine& widest,
                                 std::size_t width) const {
        std::optional<Cells> row = cells(line);
        const std::size_t count = row->size();
        if (count < width && layout_.separator == ' ') row = by_position(line, widest);
        if (!row || count > width) {
            throw InputError(file_, line.number,
                             formatted("has {} cells under {} headings; {}", count, width,
                                       count > width ? "put quotes around a cell with a comma"
                                                     : "write - for a missing one"));
        }
        row->resize(width);
        return {line.number, std::move(*row)};
    }

    const std::vector<TextLine>& lines_;
    Layout layout_;
    const std::string& file_;
};

}  // namespace

Grid read_grid(std::string_view text, const std::string& file, const Cells& known) {
    const std::vector<TextLine> lines = lines_of(text, file);
    for (const char separator : {'|', '\t', ';', ',', ' '}) {
        if (const auto layout = layout_with(lines, separator))
            return GridReader(lines, *layout, file).read(known);
    }
    throw InputError(file, 0,
                     "holds no benchmark output, and no table with a header, the sizes down one "
                     "column, and a column for each variant with one figure in each cell");
}

}  // namespace shmemtune::compare
