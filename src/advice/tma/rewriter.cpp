#include "advice/tma/rewriter.h"

#include "source/raw_text.h"
#include "support/text.h"

namespace shmemtune::tma {
namespace {

using Shape = WrittenStatement::Kind;

constexpr std::string_view blanks = " \t";
constexpr std::size_t tab_columns = 4;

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

/// The line feed, if only blanks and a comment come before it.
std::optional<std::size_t> line_end_after(std::string_view text, std::size_t offset) {
    const std::size_t end = text.find('\n', offset);
    const std::string_view rest = trim(text.substr(offset, end - offset));
    const bool is_comment =
        rest.starts_with("//") || (rest.starts_with("/*") && rest.find("*/") + 2 == rest.size());
    return (rest.empty() || is_comment) && !rest.ends_with('\\') ? std::optional(end)
                                                                 : std::nullopt;
}

std::size_t columns_of(std::string_view line) {
    return line.size() +
           (tab_columns - 1) * static_cast<std::size_t>(std::ranges::count(line, '\t'));
}

std::string indented(const std::string& line, const std::string& indent) {
    return line.empty() || line[0] == '#' ? line : indent + line;
}

/// Each line starts with a line feed.
std::string on_new_lines(const Lines& lines, const std::string& indent) {
    std::string text;
    for (const std::string& line : lines) text += '\n' + indented(line, indent);
    return text;
}

Lines without_empty(Lines lines) {
    std::erase(lines, "");
    return lines;
}

}  // namespace

class Rewriter::Renderer {
public:
    explicit Renderer(const Rewriter& rewriter)
        : statements_(rewriter.file_.statements),
          text_(rewriter.file_.text),
          edits_(rewriter.replacements_) {
        learn_style();
        for (const auto& [index, around] : rewriter.surroundings_)
            unfold(statements_[index].parent);
        for (const auto& [index, around] : rewriter.surroundings_)
            render(statements_[index], around);
    }

    std::string text() {
        std::ranges::stable_sort(edits_, {}, [](const Edit& edit) {
            return std::pair(edit.range.begin, edit.range.end);
        });
        std::string text;
        std::size_t at = 0;
        for (const Edit& edit : edits_) {
            if (edit.range.begin > at) text += text_.substr(at, edit.range.begin - at);
            text += edit.text;
            at = std::max(at, edit.range.end);
        }
        return text.append(text_.substr(at));
    }

private:
    void learn_style() {
        int own_lines = 0;
        for (const WrittenStatement& block : statements_) {
            if (block.kind != Shape::braces || !block.is_editable || block.children.empty())
                continue;
            const bool is_body = block.parent && statements_[*block.parent].kind != Shape::braces;
            // Many who put a function's brace on a line of its own do not do so for an `if`.
            own_lines += (starts_line(text_, block.range.begin) ? 1 : -1) * (is_body ? 100 : 1);
            const std::size_t first = statements_[block.children[0]].range.begin;
            const std::string outer = indent_at(text_, block.range.end - 1);
            const std::string inner = indent_at(text_, first);
            if (unit_.empty() && starts_line(text_, first) && inner.starts_with(outer))
                unit_ = inner.substr(outer.size());
        }
        if (unit_.empty()) unit_ = "    ";
        has_braces_on_own_lines_ = own_lines > 0;
    }

    void insert(std::size_t offset, std::string text) {
        edits_.push_back({{offset, offset}, std::move(text)});
    }

    [[nodiscard]] TextRange blanks_before(std::size_t offset) const {
        return {text_.find_last_not_of(blanks, offset - 1) + 1, offset};
    }

    /// Spreads a block that stands on one line over several.
    void unfold(std::optional<std::size_t> index) {
        if (!index) return;
        const WrittenStatement& block = statements_[*index];
        unfold(block.parent);
        if (block.kind != Shape::braces || contains(block.range.in(text_), "\n") ||
            !block.is_editable || !unfolded_.insert(&block).second)
            return;
        const std::string outer = indent_of(block);
        for (const std::size_t child : block.children)
            edits_.push_back({blanks_before(statements_[child].range.begin), '\n' + outer + unit_});
        edits_.push_back({blanks_before(block.range.end - 1), '\n' + outer});
    }

    [[nodiscard]] bool is_unfolded(const WrittenStatement& statement) const {
        return statement.parent && unfolded_.contains(&statements_[*statement.parent]);
    }

    /// Of the line on which the statement starts, once blocks are unfolded.
    [[nodiscard]] std::string indent_of(const WrittenStatement& statement) const {
        if (!statement.parent || starts_line(text_, statement.range.begin))
            return indent_at(text_, statement.range.begin);
        const WrittenStatement& parent = statements_[*statement.parent];
        if (is_unfolded(statement)) return indent_of(parent) + unit_;
        const bool shares_line =
            line_start(text_, parent.range.begin) == line_start(text_, statement.range.begin);
        return shares_line || statement.kind == Shape::braces
                   ? indent_of(parent)
                   : indent_at(text_, statement.range.begin);
    }

    /// Above the comments and pragmas that belong to it.
    [[nodiscard]] std::size_t top_of(const WrittenStatement& statement) const {
        std::size_t top = line_start(text_, statement.range.begin);
        for (std::size_t at = top; at > 0;) {
            const std::size_t above = line_start(text_, at - 1);
            const std::string_view line = trim(text_.substr(above, at - above));
            const bool is_directive = line.starts_with('#') && !contains(line, "pragma");
            if (above <= statement.previous_end || line.empty() || is_directive) break;
            at = above;
            const std::string_view lead = text_.substr(at, statement.range.begin - at);
            const bool is_in_comment = lead.find("*/") < lead.find("/*");
            if (!is_in_comment && !text_.substr(0, at).ends_with("\\\n")) top = at;
        }
        return top;
    }

    void render(const WrittenStatement& statement, const Surroundings& around) {
        if (statements_[*statement.parent].kind != Shape::braces)
            return render_as_body(statement, around);
        const std::string indent = indent_of(statement);
        const std::string inner = around.is_enclosed ? indent + unit_ : indent;
        const std::optional<std::size_t> line_end = line_end_after(text_, statement.range.end);
        const bool is_first = starts_line(text_, statement.range.begin);
        std::string before =
            (around.is_enclosed ? '\n' + indent + '{' : "") + on_new_lines(around.before, inner);
        const std::string after =
            on_new_lines(around.after, inner) + (around.is_enclosed ? '\n' + indent + '}' : "");
        if (around.is_removed && is_first && line_end == statement.range.end) {
            // Its comment now stands above what replaces it.
            edits_.push_back(
                {{line_start(text_, statement.range.begin) - 1, *line_end}, before + after});
            return;
        }
        if (around.is_removed) {
            edits_.push_back({statement.range, std::string(trim(before + after))});
            return;
        }
        if (!before.empty() && is_first) {
            const std::size_t top = top_of(statement);
            const bool follows_gap =
                text_.substr(0, top).ends_with("\n\n") || text_.substr(0, top).ends_with("{\n");
            if (follows_gap && before.starts_with("\n\n")) before.erase(0, 1);
            insert(top, before.substr(1) + '\n');
            if (around.is_enclosed) insert(statement.range.begin, unit_);
        } else if (!before.empty() && is_unfolded(statement)) {
            insert(statement.range.begin, std::string(trim(before)) + '\n' + inner);
        } else if (!before.empty()) {
            const bool follows_label = text_[statement.previous_end] == ':';
            if (follows_label) return render_after_label(statement, around);
            edits_.push_back({blanks_before(statement.range.begin), before + '\n' + inner});
        }
        if (after.empty()) return;
        insert(line_end.value_or(statement.range.end),
               after + (line_end || is_unfolded(statement) ? "" : '\n' + indent));
    }

    /// As in `case 1: launch(); break;`.
    void render_after_label(const WrittenStatement& statement, const Surroundings& around) {
        const std::string outer = indent_at(text_, statement.range.begin);
        const std::string inner = outer + unit_;
        edits_.push_back({blanks_before(statement.range.begin),
                          (around.is_enclosed ? " {" : "") +
                              on_new_lines(without_empty(around.before), inner) + '\n' + inner});
        const std::string after =
            on_new_lines(around.after, inner) + (around.is_enclosed ? '\n' + outer + '}' : "");
        const std::optional<std::size_t> line_end = line_end_after(text_, statement.range.end);
        const std::size_t next = text_.find_first_not_of(blanks, statement.range.end);
        if (line_end) return insert(*line_end, after);
        edits_.push_back(
            {{statement.range.end, next}, after + (around.is_enclosed ? " " : '\n' + inner)});
    }

    /// The only statement of an `if`, an `else` or a loop gets braces.
    void render_as_body(const WrittenStatement& statement, const Surroundings& around) {
        const std::string outer = indent_of(statements_[*statement.parent]);
        const bool is_first = starts_line(text_, statement.range.begin);
        const std::string inner =
            is_first ? indent_at(text_, statement.range.begin) : outer + unit_;
        const std::string opening = has_braces_on_own_lines_ ? '\n' + outer + '{' : " {";
        const std::string before = on_new_lines(without_empty(around.before), inner);
        const std::string_view head = code_pieces(text_.substr(statement.previous_end), 1)[0];
        if (is_first && is_one_of(head, {")", "else", "do"})) {
            const std::size_t head_end = statement.previous_end + head.size();
            insert(has_braces_on_own_lines_ ? line_end_after(text_, head_end).value_or(head_end)
                                            : head_end,
                   opening);
            if (!before.empty()) insert(top_of(statement), before.substr(1) + '\n');
        } else {
            edits_.push_back(
                {blanks_before(statement.range.begin), opening + before + '\n' + inner});
        }
        if (around.is_removed) edits_.push_back({statement.range, ""});
        const std::string closing =
            on_new_lines(without_empty(around.after), inner) + '\n' + outer + '}';
        const std::size_t next = text_.find_first_not_of(" \t\n", statement.range.end);
        if (code_pieces(text_.substr(next), 1)[0] == "else" && text_[next] == 'e') {
            edits_.push_back({{statement.range.end, next},
                              closing + (has_braces_on_own_lines_ ? '\n' + outer : " ")});
        } else {
            insert(line_end_after(text_, statement.range.end).value_or(statement.range.end),
                   closing);
        }
    }

    const std::vector<WrittenStatement>& statements_;
    std::string_view text_;
    std::vector<Edit> edits_;
    std::set<const WrittenStatement*> unfolded_;
    std::string unit_;
    bool has_braces_on_own_lines_ = false;
};

void Rewriter::replace(TextRange range, std::string text) {
    replacements_.push_back({range, std::move(text)});
}

void Rewriter::insert_before(std::size_t statement, const Lines& lines) {
    std::ranges::copy(lines, std::back_inserter(surroundings_[statement].before));
}

void Rewriter::insert_after(std::size_t statement, const Lines& lines) {
    std::ranges::copy(lines, std::back_inserter(surroundings_[statement].after));
}

void Rewriter::insert_at_start(std::size_t braces, const Lines& lines) {
    const WrittenStatement& block = file_.statements[braces];
    const std::size_t first = block.children.front();
    const std::size_t begin = file_.statements[first].range.begin;
    const auto line_end = line_end_after(file_.text, block.range.begin + 1);
    if (line_end && starts_line(file_.text, begin)) {
        replace({*line_end, *line_end},
                on_new_lines(file_.text[*line_end + 1] == '\n' ? without_empty(lines) : lines,
                             indent_at(file_.text, begin)));
    } else {
        Lines& before = surroundings_[first].before;
        before.insert(before.begin(), lines.begin(), lines.end());
    }
}

void Rewriter::insert_at_end(std::size_t braces, const Lines& lines) {
    const WrittenStatement& block = file_.statements[braces];
    if (!starts_line(file_.text, block.range.end - 1))
        return insert_after(block.children.back(), lines);
    const std::size_t last_end = line_start(file_.text, block.range.end - 1) - 1;
    const auto is_at_margin = [&](std::size_t child) {
        return starts_line(file_.text, file_.statements[child].range.begin);
    };
    const auto model = std::ranges::find_if(block.children, is_at_margin);
    const std::size_t offset =
        file_.statements[model != block.children.end() ? *model : block.children[0]].range.begin;
    // The closing brace's line is the anchor, so that this comes after all else.
    replace({last_end + 1, last_end + 1},
            on_new_lines(lines, indent_at(file_.text, offset)).substr(1) + '\n');
}

void Rewriter::remove(std::size_t statement) {
    surroundings_[statement].is_removed = true;
}

void Rewriter::enclose(std::size_t statement) {
    surroundings_[statement].is_enclosed = true;
}

std::string Rewriter::new_name(std::string_view stem, std::size_t within) {
    const auto pieces = code_pieces(file_.statements[within].range.in(file_.text));
    std::string name(stem);
    for (int number = 2; includes(pieces, name) || !names_.emplace(name, within).second; ++number)
        name = std::string(stem) + std::to_string(number);
    return name;
}

std::size_t Rewriter::line_limit() const {
    std::size_t limit = 80;
    for (const std::string_view line : split(file_.text, '\n')) {
        if (columns_of(line) > limit) limit = columns_of(line) > 100 ? 120 : 100;
    }
    return limit;
}

void Rewriter::replace_argument(TextRange range, const std::string& argument) {
    const std::string_view text = file_.text;
    const std::size_t start = line_start(text, range.begin);
    const std::string_view head = text.substr(start, range.begin - start);
    const std::string_view tail = text.substr(range.end, text.find('\n', range.end) - range.end);
    const std::string separator = range.is_empty() ? ", " : "";
    const std::size_t arguments = tail.find(">>>(");
    if (columns_of(head) + separator.size() + argument.size() + tail.size() <= line_limit() ||
        trim(head).empty() || tail.ends_with('\\'))
        return replace(range, separator + argument);
    const std::string indent = indent_at(text, start);
    const std::string next_line =
        '\n' + indent + (indent.starts_with('\t') ? "\t" : std::string(tab_columns, ' '));
    if (arguments == std::string_view::npos)
        return replace({start + head.find_last_not_of(blanks) + 1, range.end},
                       std::string(trim(separator)) + next_line + argument);
    replace(range, separator + argument);
    const std::size_t opening = range.end + arguments + 4;
    if (!trim(tail.substr(arguments + 4)).empty()) replace({opening, opening}, next_line);
}

Lines Rewriter::statement_before(std::size_t statement, const std::string& head,
                                 const std::string& rest) const {
    const std::size_t indent =
        columns_of(indent_at(file_.text, file_.statements[statement].range.begin));
    if (indent + head.size() + 1 + rest.size() <= line_limit()) return {head + " " + rest};
    return {head, std::string(tab_columns, ' ') + rest};
}

Lines Rewriter::call_before(std::size_t statement, const std::string& opening,
                            const std::vector<std::string>& arguments,
                            std::string_view closing) const {
    const std::size_t limit = line_limit();
    const std::size_t indent =
        columns_of(indent_at(file_.text, file_.statements[statement].range.begin));
    const bool can_align = std::ranges::all_of(arguments, [&](const std::string& argument) {
        return indent + opening.size() + argument.size() + closing.size() <= limit;
    });
    Lines lines{opening};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string part =
            arguments[i] + (i + 1 < arguments.size() ? "," : std::string(closing));
        if (i > 0 && indent + lines.back().size() + 1 + part.size() > limit) {
            lines.emplace_back(can_align ? opening.size() : tab_columns, ' ');
        } else if (i > 0) {
            lines.back() += ' ';
        }
        lines.back() += part;
    }
    return lines;
}

std::string Rewriter::text() const {
    return Renderer(*this).text();
}

}  // namespace shmemtune::tma
