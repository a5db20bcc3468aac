#include <numeric>

#include "report/chart.h"
#include "report/printers.h"
#include "report/wrapping.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr std::size_t column_gap = 2;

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
