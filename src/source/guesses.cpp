#include "source/guesses.h"

#include <map>

#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

/// In rising order of evidence.
enum class Role { value, type, type_template };

struct Guess {
    std::string scope;  ///< Such as "at::cuda".
    std::string name;

    auto operator<=>(const Guess&) const = default;
};

bool is_name(std::string_view text) {
    return !text.empty() && (is_letter(text[0]) || text[0] == '_') && text.back() != '"' &&
           !is_one_of(text, {"and", "or"});
}

bool is_about_a_missing_name(std::string_view error) {
    return error.starts_with("use of undeclared identifier") ||
           error.starts_with("unknown type name") || error.starts_with("no template named") ||
           (error.starts_with("no ") && contains(error, " in namespace "));
}

/// By the tokens that follow it. None for a call, which Clang keeps anyway.
std::optional<Role> role_at(const syntax::Unit& unit, std::size_t token, bool is_scoped) {
    const auto text = [&](std::size_t ahead) {
        return token + ahead < unit.tokens.size() ? unit.tokens[token + ahead].text : "";
    };
    if (text(1) == "(") return is_scoped ? std::optional(Role::value) : std::nullopt;
    if (text(1) == "<") return is_scoped ? Role::type_template : Role::value;
    const bool is_declarator =
        is_one_of(text(1), {"*", "&", "&&"}) &&
        (is_one_of(text(2), {")", ">", ",", "*", "const"}) || text(3) == "=");
    return is_name(text(1)) || is_declarator || text(1) == "{" ? Role::type : Role::value;
}

}  // namespace

std::string guessed_declarations(const syntax::Unit& unit) {
    const auto text = [&](std::size_t at) {
        return at < unit.tokens.size() ? unit.tokens[at].text : "";
    };
    std::map<Guess, Role> guesses;
    for (const syntax::Remark& error : unit.errors) {
        std::size_t at = error.token;
        if (!is_about_a_missing_name(error.text) || !is_name(text(at))) continue;
        while (at > 2 && text(at - 1) == "::" && is_name(text(at - 2))) at -= 2;
        std::vector<std::string_view> scopes;
        for (; text(at + 1) == "::" && is_name(text(at + 2)); at += 2) scopes.push_back(text(at));
        std::optional<Role> role = role_at(unit, at, !scopes.empty());
        if (error.text.starts_with("unknown type")) role = Role::type;
        if (error.text.starts_with("no template")) role = Role::type_template;
        if (!role || text(at).starts_with("nvshmem")) continue;
        Role& known = guesses[{join(scopes, "::"), std::string(text(at))}];
        known = std::max(known, *role);
    }
    std::string declarations;
    for (const auto& [guess, role] : guesses) {
        const std::string declaration =
            role == Role::value  ? formatted("extern __prelude_no_such_type {};", guess.name)
            : role == Role::type ? formatted("struct {} {{}};", guess.name)
                                 : formatted("template <class...> struct {} {{}};", guess.name);
        declarations += guess.scope.empty()
                            ? declaration + "\n"
                            : formatted("namespace {} {{ {} }}\n", guess.scope, declaration);
    }
    return declarations;
}

}  // namespace shmemtune
