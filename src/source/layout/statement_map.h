#pragma once

#include <set>

#include "source/layout/tokens.h"

namespace shmemtune::layout {

/// The statements of the main file's functions, found in the tokens, which an error does not lose.
class StatementMap {
public:
    explicit StatementMap(const Tokens& tokens);

    /// The innermost editable one, other than a body in braces.
    [[nodiscard]] std::optional<std::size_t> at(TokenIndex token) const;

    /// The body of the innermost function or lambda.
    [[nodiscard]] std::optional<std::size_t> body_at(TokenIndex token) const;

    std::vector<WrittenStatement> statements;
    std::vector<TokenRange> ranges;  ///< For each of them.

private:
    std::size_t read(TokenIndex& at, std::optional<std::size_t> parent);
    void read_parts(TokenIndex& at, std::size_t index);
    void skip_past(TokenIndex& at, std::string_view end) const;
    void locate(std::size_t index);
    void claim(std::size_t index);

    const Tokens& tokens_;
    std::set<std::string_view> device_changers_;
    std::vector<std::optional<std::size_t>> owners_;  ///< By token.
    std::vector<std::size_t> bodies_;                 ///< Outer ones first.
    TokenIndex limit_ = 0;                            ///< The end of the body in hand.
    int depth_ = 0;
};

}  // namespace shmemtune::layout
