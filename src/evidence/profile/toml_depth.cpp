#include "evidence/profile/toml_depth.h"

#include <algorithm>

#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace {

constexpr int deepest_toml = 16;

/// The place of the last character of the string that opens at `start`.
std::size_t end_of_toml_string(std::string_view text, std::size_t start) {
    const char mark = text[start];
    const std::string triple(3, mark);
    const bool is_long = text.substr(start).starts_with(triple);
    for (std::size_t at = start + (is_long ? 3 : 1); at < text.size(); ++at) {
        if (text[at] == '\\' && mark == '"') {
            ++at;
        } else if (!is_long && (text[at] == mark || text[at] == '\n')) {
            return at;
        } else if (is_long && text.substr(at).starts_with(triple)) {
            // Its text may end in quote marks of its own.
            return std::min(text.find_first_not_of(mark, at), text.size()) - 1;
        }
    }
    return text.size();
}

}  // namespace

void check_toml_depth(std::string_view text, const std::string& file) {
    int brackets = 0;
    int parts = 1;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
        if (c == '"' || c == '\'') at = end_of_toml_string(text, at);
        if (c == '[' || c == '{') ++brackets;
        if (c == ']' || c == '}') --brackets;
        if (c == '.') ++parts;
        if (c == '=' || c == ',' || c == '\n') parts = 1;
        if (std::max(brackets, parts) <= deepest_toml) continue;
        throw InputError(
            file, 1 + std::ranges::count(text.substr(0, at), '\n'),
            formatted("is nested deeper than {} levels, which is the limit", deepest_toml));
    }
}

}  // namespace shmemtune
