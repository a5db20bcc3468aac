#include "source/layout/statement_map.h"

#include <ranges>
#include <utility>

#include "source/isolation.h"
#include "source/limits.h"
#include "source/raw_text.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::layout {

namespace {

/// A macro that is empty in this build leaves only its semicolon.
std::size_t start_of_empty_macro(const Tokens& tokens, TokenIndex semicolon) {
    const syntax::Token& before = tokens.unit.tokens[semicolon - 1];
    const std::size_t end = tokens.unit.tokens[semicolon].begin;
    if (before.file != 0 || before.end >= end) return end;
    std::string_view gap = tokens.text.substr(before.end, end - before.end);
    if (const std::size_t directive = gap.rfind('#'); directive != std::string_view::npos)
        gap.remove_prefix(std::min(gap.find('\n', directive), gap.size()));
    const auto pieces = code_pieces(gap, 1);
    return pieces.empty() ? end : static_cast<std::size_t>(pieces[0].data() - tokens.text.data());
}

std::set<std::string_view> device_changers(const Tokens& tokens) {
    std::set<std::string_view> names{"cudaSetDevice", "cudaDeviceReset", "cuCtxSetCurrent"};
    for (std::size_t known = 0; std::exchange(known, names.size()) != names.size();) {
        for (const Function& function : tokens.unit.functions) {
            for (TokenIndex at = function.first; at != 0 && at <= function.last; ++at) {
                if (!function.is_lambda && !function.is_device && names.contains(tokens[at]))
                    names.insert(function.name);
            }
        }
    }
    return names;
}

}  // namespace

StatementMap::StatementMap(const Tokens& tokens)
    : tokens_(tokens), device_changers_(device_changers(tokens)), owners_(tokens.size()) {
    std::set<TokenIndex> openings;
    for (const Function& function : tokens.unit.functions) {
        const TokenIndex first = function.body != nullptr ? function.body->first : 0;
        if (tokens[first] == "{" && tokens.unit.tokens[first].file == 0) openings.insert(first);
    }
    for (TokenIndex at : openings) {
        limit_ = tokens.partner(at);
        if (limit_ == 0) continue;
        std::fill(owners_.begin() + at, owners_.begin() + limit_ + 1, std::nullopt);
        bodies_.push_back(read(at, std::nullopt));
        claim(bodies_.back());
    }
}

std::optional<std::size_t> StatementMap::at(TokenIndex token) const {
    return owners_[token];
}

std::optional<std::size_t> StatementMap::body_at(TokenIndex token) const {
    for (const std::size_t body : bodies_ | std::views::reverse) {
        if (ranges[body].holds(token)) return body;
    }
    return std::nullopt;
}

std::size_t StatementMap::read(TokenIndex& at, std::optional<std::size_t> parent) {
    if (++depth_ > limits::expression_depth)
        refuse(formatted("statements nest more than {} deep", limits::expression_depth));
    const std::size_t index = statements.size();
    statements.push_back({.parent = parent});
    ranges.push_back({at});
    if (parent) statements[*parent].children.push_back(index);
    read_parts(at, index);
    // The semicolon after a macro that gives a whole statement belongs to it.
    const bool ends_in_macro = tokens_.unit.tokens[at - 1].in_macro && !tokens_.is_written(at - 1);
    if (ends_in_macro && tokens_[at] == ";" && tokens_.is_written(at)) ++at;
    ranges[index].last = at - 1;
    locate(index);
    --depth_;
    return index;
}

void StatementMap::read_parts(TokenIndex& at, std::size_t index) {
    using Kind = WrittenStatement::Kind;
    while (tokens_[at] == "[" && tokens_[at + 1] == "[" && tokens_.partner(at) != 0)
        at = tokens_.partner(at) + 1;
    const std::string_view word = tokens_[at];
    const auto read_inner = [&] {
        if (at < limit_) read(at, index);
    };
    Kind kind = Kind::simple;
    if (word == "{") {
        kind = Kind::braces;
        for (++at; at < limit_ && tokens_[at] != "}";) read(at, index);
        ++at;
    } else if (is_one_of(word, {"if", "for", "while", "switch"})) {
        kind = word == "if" ? Kind::branch : word == "switch" ? Kind::choice : Kind::loop;
        while (at < limit_ && tokens_[at] != "(") ++at;
        at = std::max(at, tokens_.partner(at)) + 1;
        read_inner();
        if (word == "if" && tokens_[at] == "else" && ++at < limit_) read(at, index);
    } else if (word == "do") {
        kind = Kind::loop;
        ++at;
        read_inner();
        skip_past(at, ";");
    } else if (word == "try") {
        kind = Kind::branch;
        ++at;
        for (read_inner(); tokens_[at] == "catch"; read_inner())
            at = std::max(at, tokens_.partner(at + 1)) + 1;
    } else if (word == "case" || (tokens_.is_word(at) && tokens_[at + 1] == ":")) {
        kind = Kind::label;
        skip_past(at, ":");
    } else {
        if (word == "return") kind = Kind::exit;
        if (is_one_of(word, {"goto", "break", "continue"})) kind = Kind::jump;
        skip_past(at, ";");
    }
    at = std::clamp(at, ranges[index].first + 1, limit_ + 1);
    statements[index].kind = kind;
}

void StatementMap::skip_past(TokenIndex& at, std::string_view end) const {
    for (; at < limit_ && tokens_[at] != "}"; ++at) {
        if (tokens_[at] == end) return void(++at);
        if (is_one_of(tokens_[at], {"(", "[", "{"})) at = std::max(at, tokens_.partner(at));
    }
}

void StatementMap::locate(std::size_t index) {
    WrittenStatement& statement = statements[index];
    const auto [first, last] = ranges[index];
    const std::optional<TextRange> written = tokens_.written({first, last});
    const auto& all = tokens_.unit.tokens;
    statement.is_editable = written.has_value();
    statement.range = written.value_or(TextRange{all[first].begin, all[last].end});
    statement.previous_end = all[first - 1].file == 0 ? all[first - 1].offset : 0;
    if (written && tokens_[first] == ";")
        statement.range.begin = start_of_empty_macro(tokens_, first);
    // To the reader, a macro such as CHECK(...) is one call, whatever it expands to.
    const auto is_editable = [](const WrittenStatement& part) { return part.is_editable; };
    const auto parts = statements.begin() + static_cast<std::ptrdiff_t>(index) + 1;
    if (written && statement.parent && !tokens_.is_written(first) &&
        std::none_of(parts, statements.end(), is_editable) &&
        statement.kind != WrittenStatement::Kind::label)
        statement.kind = WrittenStatement::Kind::simple;
    for (TokenIndex at = first; at <= last && !statement.may_change_device; ++at)
        statement.may_change_device = device_changers_.contains(tokens_[at]);
    if (statement.kind != WrittenStatement::Kind::simple || !tokens_.is_word(first) ||
        tokens_[first + 1] != "(" || tokens_.partner(first + 1) != last - 1)
        return;
    statement.callee = tokens_[first];
    for (const TokenRange part : tokens_.parts(first + 1))
        statement.arguments.push_back(tokens_.written(part).value_or(TextRange{}));
}

void StatementMap::claim(std::size_t index) {
    const WrittenStatement& statement = statements[index];
    const auto is_braces = [&](std::size_t one) {
        return statements[one].kind == WrittenStatement::Kind::braces;
    };
    const bool is_body = is_braces(index) && !(statement.parent && is_braces(*statement.parent));
    if (statement.is_editable && !is_body) {
        std::fill(owners_.begin() + ranges[index].first, owners_.begin() + ranges[index].last + 1,
                  index);
    }
    for (const std::size_t child : statement.children) claim(child);
}

}  // namespace shmemtune::layout
