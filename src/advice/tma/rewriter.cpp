#include "advice/tma/rewriter.h"

#include "source/raw_text.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::tma {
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

void Rewriter::replace_argument(std::size_t statement, TextRange range,
                                const std::string& argument) {
    const TextRange whole = file_.statements[statement].range;
    const std::string_view text = file_.text;
    const std::string edited =
        formatted("{}{}{}{}", TextRange{whole.begin, range.begin}.in(text),
                  range.is_empty() ? ", " : "", argument, TextRange{range.end, whole.end}.in(text));
    const bool is_simple = file_.statements[statement].kind == WrittenStatement::Kind::simple;
    const auto refilled =
        is_simple ? style_.refilled(whole, edited, range.begin - whole.begin) : std::nullopt;
    if (!refilled) return replace(range, (range.is_empty() ? ", " : "") + argument);
    // Its first and last characters stay, for what is inserted beside them.
    replace({whole.begin + 1, whole.end - 1}, refilled->substr(1, refilled->size() - 2));
}

Lines Rewriter::under_condition(const std::string& condition, const Lines& lines) const {
    Lines block = style_.has_braces_on_own_lines ? Lines{formatted("if ({})", condition), "{"}
                                                 : Lines{formatted("if ({}) {{", condition)};
    for (const std::string& line : lines) block.push_back(indented(line, style_.unit));
    block.emplace_back("}");
    return block;
}

std::string Rewriter::text() const {
    return rendered(file_, style_, surroundings_, replacements_);
}

}  // namespace shmemtune::tma
