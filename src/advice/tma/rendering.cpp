#include "advice/tma/rendering.h"

#include <set>

#include "source/raw_text.h"
#include "support/text.h"

namespace shmemtune::tma {
namespace {

using Shape = WrittenStatement::Kind;

class Renderer {
public:
    Renderer(const LaidOutFile& file, const TextStyle& style,
             const std::map<std::size_t, Surroundings>& surroundings, std::vector<Edit> edits)
        : statements_(file.statements),
          text_(file.text),
          style_(style),
          surroundings_(surroundings),
          edits_(std::move(edits)) {
        for (const auto& [index, around] : surroundings) unfold(statements_[index].parent);
        for (const auto& [index, around] : surroundings) render(statements_[index], around);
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
        for (const std::size_t child : block.children) {
            const auto around = surroundings_.find(child);
            const bool vanishes = around != surroundings_.end() && around->second.is_removed &&
                                  around->second.before.empty() && around->second.after.empty();
            edits_.push_back({blanks_before(statements_[child].range.begin),
                              vanishes ? "" : '\n' + outer + style_.unit});
        }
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
        if (is_unfolded(statement)) return indent_of(parent) + style_.unit;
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
        const std::string inner = around.is_enclosed ? indent + style_.unit : indent;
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
            if (around.is_enclosed) insert(statement.range.begin, style_.unit);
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
        const std::string inner = outer + style_.unit;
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
            is_first ? indent_at(text_, statement.range.begin) : outer + style_.unit;
        const std::string opening = style_.has_braces_on_own_lines ? '\n' + outer + '{' : " {";
        const std::string before = on_new_lines(without_empty(around.before), inner);
        const std::string_view head = code_pieces(text_.substr(statement.previous_end), 1)[0];
        if (is_first && is_one_of(head, {")", "else", "do"})) {
            const std::size_t head_end = statement.previous_end + head.size();
            insert(style_.has_braces_on_own_lines
                       ? line_end_after(text_, head_end).value_or(head_end)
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
                              closing + (style_.has_braces_on_own_lines ? '\n' + outer : " ")});
        } else {
            insert(line_end_after(text_, statement.range.end).value_or(statement.range.end),
                   closing);
        }
    }

    const std::vector<WrittenStatement>& statements_;
    std::string_view text_;
    const TextStyle& style_;
    const std::map<std::size_t, Surroundings>& surroundings_;
    std::vector<Edit> edits_;
    std::set<const WrittenStatement*> unfolded_;
};

}  // namespace

std::string rendered(const LaidOutFile& file, const TextStyle& style,
                     const std::map<std::size_t, Surroundings>& surroundings,
                     std::vector<Edit> edits) {
    return Renderer(file, style, surroundings, std::move(edits)).text();
}

}  // namespace shmemtune::tma
