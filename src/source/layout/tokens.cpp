#include "source/layout/tokens.h"

#include "source/raw_text.h"
#include "support/text.h"

namespace shmemtune::layout {
namespace {

int nesting_of(std::string_view token) {
    if (token.size() != 1) return 0;
    return contains("([{", token) ? 1 : contains(")]}", token) ? -1 : 0;
}

}  // namespace

std::string_view Tokens::operator[](std::size_t token) const {
    return token < unit.tokens.size() ? unit.tokens[token].text : "";
}

bool Tokens::is_word(TokenIndex token) const {
    const std::string_view word = (*this)[token];
    return !word.empty() && (is_letter(word[0]) || word[0] == '_');
}

bool Tokens::has(TokenRange range, std::initializer_list<std::string_view> texts) const {
    for (TokenIndex token = range.first; token <= range.last; ++token) {
        if (includes(texts, (*this)[token])) return true;
    }
    return false;
}

SourcePlace Tokens::place(TokenIndex token) const {
    return syntax::place_of(unit, token);
}

bool Tokens::is_written(TokenIndex token) const {
    if (token == 0 || token >= size()) return false;
    const syntax::Token& one = unit.tokens[token];
    if (one.file != 0) return false;
    if (!one.in_macro) return true;
    // What a macro's body gives is placed at the macro's name.
    const std::string_view rest = text.substr(one.offset);
    return one.offset != one.begin && rest.starts_with(one.text) &&
           (!is_word(token) || code_pieces(rest, 1)[0] == one.text);
}

bool Tokens::shares_macro(TokenIndex token, TokenIndex neighbour) const {
    if (neighbour == 0 || neighbour >= size()) return false;
    const syntax::Token& one = unit.tokens[token];
    const syntax::Token& other = unit.tokens[neighbour];
    return one.in_macro && other.in_macro && one.file == other.file && one.begin == other.begin;
}

std::optional<TextRange> Tokens::written(TokenRange range) const {
    if (range.first == 0 || range.last < range.first || range.last >= size()) return std::nullopt;
    const syntax::Token& head = unit.tokens[range.first];
    const syntax::Token& tail = unit.tokens[range.last];
    if (head.file != 0 || tail.file != 0) return std::nullopt;
    TextRange found{head.begin, tail.end};
    // Inside a macro's argument, the neighbours show where the text begins and ends.
    if (shares_macro(range.first, range.first - 1)) {
        if (!is_written(range.first - 1)) return std::nullopt;
        const syntax::Token& before = unit.tokens[range.first - 1];
        if (before.offset >= head.offset) return std::nullopt;
        const auto pieces = code_pieces(text.substr(before.offset + before.text.size()), 1);
        if (pieces.empty()) return std::nullopt;
        found.begin = static_cast<std::size_t>(pieces[0].data() - text.data());
    }
    if (shares_macro(range.last, range.last + 1)) {
        if (!is_written(range.last + 1)) return std::nullopt;
        const std::size_t limit = unit.tokens[range.last + 1].offset;
        if (limit <= tail.offset || limit <= found.begin) return std::nullopt;
        const auto pieces = code_pieces(text.substr(found.begin, limit - found.begin));
        if (pieces.empty()) return std::nullopt;
        found.end =
            static_cast<std::size_t>(pieces.back().data() - text.data()) + pieces.back().size();
    }
    return found.begin < found.end ? std::optional(found) : std::nullopt;
}

TokenIndex Tokens::partner(TokenIndex bracket) const {
    const int direction = nesting_of((*this)[bracket]);
    int depth = 0;
    for (TokenIndex at = bracket; direction != 0 && at > 0 && at < size(); at += direction) {
        depth += nesting_of((*this)[at]);
        if (depth == 0) return at;
    }
    return 0;
}

TokenIndex Tokens::template_end(TokenIndex opening) const {
    if ((*this)[opening] != "<" || !is_word(opening - 1)) return 0;
    std::size_t depth = 0;
    for (TokenIndex at = opening; at > 0 && at < size(); ++at) {
        const std::string_view token = (*this)[at];
        if (nesting_of(token) > 0) {
            if ((at = partner(at)) == 0) return 0;
        } else if (nesting_of(token) < 0 || is_one_of(token, {";", "?", "||", "<<<"})) {
            return 0;
        } else if (token == "<") {
            ++depth;
        } else if (is_one_of(token, {">", ">>", ">>>"})) {
            if (token.size() >= depth) return token.size() == depth ? at : 0;
            depth -= token.size();
        }
    }
    return 0;
}

std::vector<TokenRange> Tokens::parts(TokenIndex opening) const {
    const bool is_launch = (*this)[opening] == "<<<";
    const TokenIndex end = (*this)[opening] == "<" ? template_end(opening) : partner(opening);
    std::vector<TokenRange> found;
    TokenIndex first = opening + 1;
    for (TokenIndex at = first; at < (is_launch ? size() : end + 1); ++at) {
        const std::string_view token = (*this)[at];
        const bool is_end = is_launch ? is_one_of(token, {">>>", ";"}) : at == end;
        if (is_end || token == ",") {
            if (first < at) found.push_back({first, at - 1});
            if (is_end) break;
            first = at + 1;
        } else {
            at = std::max({at, template_end(at), nesting_of(token) > 0 ? partner(at) : 0});
        }
    }
    return found;
}

}  // namespace shmemtune::layout
