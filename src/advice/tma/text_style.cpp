#include "advice/tma/text_style.h"

#include "source/raw_text.h"
#include "support/text.h"

namespace shmemtune::tma {
namespace {

constexpr std::size_t tab_columns = 4;

std::size_t columns_of(std::string_view line) {
    return line.size() +
           (tab_columns - 1) * static_cast<std::size_t>(std::ranges::count(line, '\t'));
}

/// The `(` of the call that holds the offset, or of the kernel's arguments after `>>>`.
std::size_t opening_for(std::string_view statement, std::size_t offset) {
    if (const std::size_t at = statement.find(">>>(", offset); at != std::string_view::npos)
        return at + 3;
    for (int depth = 0; offset-- > 0;) {
        depth += statement[offset] == ')' ? 1 : statement[offset] == '(' ? -1 : 0;
        if (depth < 0) return offset;
    }
    return std::string_view::npos;
}

std::string in_one_line(std::string_view text) {
    return join(words(text, " \t\n"), " ");
}

}  // namespace

std::size_t line_start(std::string_view text, std::size_t offset) {
    return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

std::string indent_at(std::string_view text, std::size_t offset) {
    const std::size_t start = line_start(text, offset);
    return std::string(text.substr(start, text.find_first_not_of(blanks, start) - start));
}

bool starts_line(std::string_view text, std::size_t offset) {
    return text.find_first_not_of(blanks, line_start(text, offset)) == offset;
}

std::optional<std::size_t> line_end_after(std::string_view text, std::size_t offset) {
    const std::size_t end = text.find('\n', offset);
    const std::string_view rest = trim(text.substr(offset, end - offset));
    const bool is_comment =
        rest.starts_with("//") || (rest.starts_with("/*") && rest.find("*/") + 2 == rest.size());
    return (rest.empty() || is_comment) && !rest.ends_with('\\') ? std::optional(end)
                                                                 : std::nullopt;
}

std::string indented(const std::string& line, const std::string& indent) {
    return line.empty() || line[0] == '#' ? line : indent + line;
}

std::string on_new_lines(const Lines& lines, const std::string& indent) {
    std::string text;
    for (const std::string& line : lines) text += '\n' + indented(line, indent);
    return text;
}

Lines lines_of(std::string_view text, TextRange range) {
    const std::string indent = indent_at(text, range.begin);
    Lines lines;
    for (const std::string_view line : split(trim(range.in(text)), '\n'))
        lines.emplace_back(line.substr(line.starts_with(indent) ? indent.size() : 0));
    return lines;
}

Lines without_empty(Lines lines) {
    std::erase(lines, "");
    return lines;
}

TextStyle::TextStyle(const LaidOutFile& file) : text_(file.text) {
    using Shape = WrittenStatement::Kind;
    int own_lines = 0;
    for (const WrittenStatement& block : file.statements) {
        if (block.kind != Shape::braces || !block.is_editable || block.children.empty()) continue;
        const bool is_body = block.parent && file.statements[*block.parent].kind != Shape::braces;
        // Many who put a function's brace on a line of its own do not do so for an `if`.
        own_lines += (starts_line(text_, block.range.begin) ? 1 : -1) * (is_body ? 100 : 1);
        const std::size_t first = file.statements[block.children[0]].range.begin;
        const std::string outer = indent_at(text_, block.range.end - 1);
        const std::string inner = indent_at(text_, first);
        if (unit.empty() && starts_line(text_, first) && inner.starts_with(outer))
            unit = inner.substr(outer.size());
    }
    if (unit.empty()) unit = "    ";
    has_braces_on_own_lines = own_lines > 0;
    for (const std::string_view line : split(text_, '\n')) {
        if (columns_of(line) > line_limit_) line_limit_ = columns_of(line) > 100 ? 120 : 100;
    }
}

Lines TextStyle::call(std::size_t offset, const std::string& opening,
                      const std::vector<std::string>& arguments, std::string_view closing) const {
    const std::size_t indent = columns_of(indent_at(text_, offset));
    const bool can_align =
        std::ranges::all_of(arguments,
                            [&](const std::string& argument) {
                                return indent + opening.size() + argument.size() + closing.size() <=
                                       line_limit_;
                            }) &&
        5 * (indent + opening.size()) < 3 * line_limit_;
    const bool fits =
        indent + opening.size() + join(arguments, ", ").size() + closing.size() <= line_limit_;
    const std::string hanging = unit == "\t" ? unit : std::string(tab_columns, ' ');
    Lines lines{opening};
    if (!can_align && !fits) lines.push_back(hanging);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string part =
            arguments[i] + (i + 1 < arguments.size() ? "," : std::string(closing));
        if (i > 0 && indent + columns_of(lines.back()) + 1 + part.size() > line_limit_) {
            lines.push_back(can_align ? std::string(opening.size(), ' ') : hanging);
        } else if (i > 0) {
            lines.back() += ' ';
        }
        lines.back() += part;
    }
    return lines;
}

Lines TextStyle::assignment(std::size_t offset, const std::string& head,
                            const std::string& rest) const {
    if (columns_of(indent_at(text_, offset)) + head.size() + 1 + rest.size() <= line_limit_)
        return {head + " " + rest};
    return {head, std::string(tab_columns, ' ') + rest};
}

std::optional<std::string> TextStyle::refilled(TextRange statement, std::string_view edited,
                                               std::size_t edit_offset) const {
    const std::size_t opening = opening_for(edited, edit_offset);
    // Blanks matter in a literal, and line feeds after a comment or a directive.
    if (!starts_line(text_, statement.begin) || opening == std::string_view::npos ||
        contains(edited.substr(0, opening), "\n") ||
        edited.find_first_of("\"'#{") != std::string_view::npos || contains(edited, "//") ||
        contains(edited, "/*"))
        return std::nullopt;
    const std::string indent = indent_at(text_, statement.begin);
    const std::string placed = indent + std::string(edited);
    const bool is_too_long = std::ranges::any_of(
        split(placed, '\n'), [&](auto line) { return columns_of(line) > line_limit_; });
    const bool loses_alignment =
        opening > edit_offset && contains(edited, "\n") && edited[opening + 1] != '\n';
    if (!is_too_long && !loses_alignment) return std::nullopt;

    std::vector<std::string> arguments;
    std::size_t start = opening + 1;
    std::size_t at = start;
    for (int depth = 0; depth >= 0 && at < edited.size(); ++at) {
        depth += edited[at] == '(' ? 1 : edited[at] == ')' ? -1 : 0;
        if (depth > 0 || (depth == 0 && edited[at] != ',')) continue;
        arguments.push_back(in_one_line(edited.substr(start, at - start)));
        start = at + 1;
    }
    const Lines lines = call(statement.begin, std::string(edited.substr(0, opening + 1)), arguments,
                             in_one_line(edited.substr(at - 1)));
    return std::string(trim(on_new_lines(lines, indent)));
}

}  // namespace shmemtune::tma
