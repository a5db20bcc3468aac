#include "report/printers.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

bool is_inside_word(std::string_view text, std::size_t at) {
    const auto is_alphanumeric = [](char c) { return is_letter(c) || is_digit(c); };
    return at > 0 && at + 1 < text.size() && is_alphanumeric(text[at - 1]) &&
           is_alphanumeric(text[at + 1]);
}

std::string escaped(std::string_view text) {
    std::string safe;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const std::string_view c = text.substr(i, 1);
        if (c == "<" || c == ">" || c == "&") {
            safe += c == "<" ? "&lt;" : c == ">" ? "&gt;" : "&amp;";
            continue;
        }
        const bool markup = contains("\\`*[]|~$#", c) || (c == "_" && !is_inside_word(text, i));
        if (markup) safe += '\\';
        safe += c;
    }
    return safe;
}

std::string inline_text(std::string_view text, bool in_table = false) {
    std::string line;
    for (const Span& span : spans_of(text)) {
        if (!span.is_code) {
            line += escaped(span.text);
            continue;
        }
        // Two spans side by side would read as one with a double backquote.
        if (line.ends_with('`')) line += ' ';
        line += "`" + (in_table ? join(split(span.text, '|'), "\\|") : span.text) + "`";
    }
    return line;
}

/// Text that starts with "- " or "1. " would otherwise open a list.
std::string block_text(std::string_view text) {
    std::string line = inline_text(trim(text));
    const std::string_view word = first_word(line);
    const std::size_t mark = std::min(word.find_first_not_of("0123456789"), word.size());
    const bool opens_block = mark > 0 ? is_one_of(word.substr(mark), {".", ")"})
                                      : !word.empty() && trim(word, "-+=").empty();
    return opens_block ? line.insert(mark, "\\") : line;
}

std::string print_row(const std::vector<std::string>& cells) {
    std::string line = "|";
    for (const std::string& cell : cells) line += " " + inline_text(cell, true) + " |";
    return line + "\n";
}

struct MarkdownPrinter {
    std::string operator()(const Heading& heading) const {
        return std::string(heading.level, '#') + " " + inline_text(heading.text) + "\n";
    }

    std::string operator()(const Paragraph& paragraph) const {
        return block_text(paragraph.text) + "\n";
    }

    std::string operator()(const List& list) const {
        std::string text;
        for (const std::string& item : list.items) text += "- " + block_text(item) + "\n";
        return text;
    }

    std::string operator()(const Table& table) const {
        std::string text = print_row(table.header);
        text += print_row(std::vector<std::string>(table.header.size(), "---"));
        for (const auto& row : table.rows) text += print_row(row);
        return text;
    }

    std::string operator()(const Links& links) const {
        std::string text;
        for (const Link& link : links.items) {
            text += formatted("- [{}]({}): {}\n", escaped(printable(link.path)),
                              link_target(link.path), inline_text(link.about));
        }
        return text;
    }

    std::string operator()(const Code& code) const {
        const std::string body = printable(join(code.lines, "\n"));
        std::size_t longest_run = 2;
        std::size_t run = 0;
        for (const char c : body) longest_run = std::max(longest_run, run = c == '`' ? run + 1 : 0);
        const std::string fence(longest_run + 1, '`');
        return fence + code.language + "\n" + body + "\n" + fence + "\n";
    }

    std::string operator()(const Figure& figure) const {
        return figure.as_text.lines.empty() ? "" : (*this)(figure.as_text);
    }
};

}  // namespace

std::string print_markdown(const Document& document) {
    std::vector<std::string> blocks;
    for (const Block& block : document.blocks()) {
        blocks.push_back(std::visit(MarkdownPrinter{}, block));
    }
    std::erase(blocks, "");
    return join(blocks, "\n");
}

}  // namespace shmemtune
