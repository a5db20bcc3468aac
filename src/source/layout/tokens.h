#pragma once

#include "model/layout.h"
#include "source/reading.h"

namespace shmemtune::layout {

using syntax::Function;
using syntax::Node;
using syntax::TokenIndex;

struct TokenRange {
    TokenIndex first = 0;
    TokenIndex last = 0;

    bool operator==(const TokenRange&) const = default;
    [[nodiscard]] bool holds(TokenIndex token) const { return first <= token && token <= last; }
};

/// The preprocessed tokens, and their way back to the text of the main file.
class Tokens {
public:
    explicit Tokens(const syntax::Unit& parsed) : unit(parsed), text(parsed.files[0].text) {}

    /// Empty past either end.
    [[nodiscard]] std::string_view operator[](std::size_t token) const;
    [[nodiscard]] TokenIndex size() const { return static_cast<TokenIndex>(unit.tokens.size()); }
    [[nodiscard]] bool is_word(TokenIndex token) const;
    [[nodiscard]] bool has(TokenRange range, std::initializer_list<std::string_view> texts) const;
    [[nodiscard]] SourcePlace place(TokenIndex token) const;

    /// Whether it stands in the main file itself, if only as a macro's argument.
    [[nodiscard]] bool is_written(TokenIndex token) const;

    /// None if the range begins or ends inside what a macro's body gives.
    [[nodiscard]] std::optional<TextRange> written(TokenRange range) const;

    /// The bracket that pairs with this one, in either direction. 0 if there is none.
    [[nodiscard]] TokenIndex partner(TokenIndex bracket) const;

    /// The end of the template arguments that open here. 0 if this is no such list.
    [[nodiscard]] TokenIndex template_end(TokenIndex opening) const;

    /// What stands between the commas, after `(`, `<` or `<<<`.
    [[nodiscard]] std::vector<TokenRange> parts(TokenIndex opening) const;

    const syntax::Unit& unit;
    const std::string_view text;

private:
    [[nodiscard]] bool shares_macro(TokenIndex token, TokenIndex neighbour) const;
};

}  // namespace shmemtune::layout
