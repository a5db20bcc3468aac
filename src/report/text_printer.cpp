#include <numeric>

#include "report/chart.h"
#include "report/printers.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr std::size_t column_gap = 2;

bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

std::size_t width_of(std::string_view text) {
    return std::ranges::count_if(text, starts_character);
}

/// The words of the text. A code span is never broken; any other word is, past `width`.
std::vector<std::string> unbreakable_pieces(std::string_view text, std::size_t width) {
    std::vector<std::string> pieces(1);
    for (const Span& span : spans_of(text)) {
        if (span.is_code) {
            pieces.back() += "`" + span.text + "`";
            continue;
        }
        for (const char c : span.text) {
            const bool closes_code = pieces.back().ends_with('`') && contains(".,:;)", {&c, 1});
            const bool full = !closes_code && pieces.back().size() >= width &&
                              starts_character(c) && width_of(pieces.back()) >= width;
            if ((c == ' ' || full) && !pieces.back().empty()) pieces.emplace_back();
            if (c != ' ') pieces.back() += c;
        }
    }
    return pieces;
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
    std::vector<std::string> lines(1);
    for (const std::string& piece : unbreakable_pieces(text, width)) {
        if (piece.empty()) continue;
        if (lines.back().empty()) {
            lines.back() = piece;
        } else if (width_of(lines.back()) + 1 + width_of(piece) <= width) {
            lines.back() += " " + piece;
        } else {
            lines.push_back(piece);
        }
    }
    return lines;
}

std::vector<std::size_t> column_widths(const Table& table) {
    std::vector<std::size_t> widths;
    for (const std::string& title : table.header) widths.push_back(width_of(title));
    for (const auto& row : table.rows) {
        for (std::size_t i = 0; i < widths.size(); ++i) {
            widths[i] = std::max(widths[i], std::min(width_of(row.at(i)), page_width));
        }
    }
    const std::size_t room = page_width - column_gap * (widths.size() - 1);
    while (std::reduce(widths.begin(), widths.end()) > room) --*std::ranges::max_element(widths);
    return widths;
}

std::string print_row(const std::vector<std::string>& row, const std::vector<std::size_t>& widths) {
    std::vector<std::string> lines;
    std::size_t start = 0;
    for (std::size_t column = 0; column < widths.size(); ++column) {
        const auto cell = wrap(row[column], widths[column]);
        lines.resize(std::max(lines.size(), cell.size()));
        for (std::size_t i = 0; i < cell.size() && !cell[i].empty(); ++i) {
            const std::size_t used = width_of(lines[i]);
            lines[i].append(used < start ? start - used : std::min<std::size_t>(used, 1), ' ');
            lines[i] += cell[i];
        }
        start += widths[column] + column_gap;
    }
    return join(lines, "\n") + "\n";
}

struct TextPrinter {
    bool colour;

    std::string operator()(const Heading& heading) const {
        const auto lines = wrap(heading.text, page_width);
        std::string text = join(lines, "\n");
        if (colour) text = "\033[1m" + text + "\033[0m";
        if (heading.level > 2) return text + ":\n";
        return text + "\n" + std::string(width_of(lines[0]), heading.level == 1 ? '=' : '-') + "\n";
    }

    std::string operator()(const Paragraph& paragraph) const {
        return join(wrap(paragraph.text, page_width), "\n") + "\n";
    }

    std::string operator()(const List& list) const {
        std::string text;
        for (const std::string& item : list.items) {
            text += "- " + join(wrap(item, page_width - 2), "\n  ") + "\n";
        }
        return text;
    }

    std::string operator()(const Table& table) const {
        const auto widths = column_widths(table);
        std::vector<std::string> rules;
        for (const std::size_t width : widths) rules.emplace_back(width, '-');
        std::string text = print_row(table.header, widths) + print_row(rules, widths);
        for (const auto& row : table.rows) text += print_row(row, widths);
        return text;
    }

    std::string operator()(const Links& links) const {
        List list;
        for (const Link& link : links.items)
            list.items.push_back("`" + link.path + "`: " + link.about);
        return (*this)(list);
    }

    std::string operator()(const Code& code) const {
        return printable(join(code.lines, "\n")) + "\n";
    }

    std::string operator()(const Figure& figure) const {
        return figure.as_text.lines.empty() ? "" : (*this)(figure.as_text);
    }
};

}  // namespace

std::string print_text(const Document& document, bool colour) {
    std::vector<std::string> blocks;
    for (const Block& block : document.blocks()) {
        blocks.push_back(std::visit(TextPrinter{colour}, block));
    }
    std::erase(blocks, "");
    return join(blocks, "\n");
}

}  // namespace shmemtune
