#include "support/json_text.h"

#include <vector>

#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr std::size_t deepest_json = 16;
constexpr std::size_t most_json_values = 10'000'000;
constexpr std::size_t most_json_keys = 1024;

}  // namespace

void check_json_limits(std::string_view text, const std::string& file, std::size_t first_line) {
    std::vector<std::size_t> keys;  // Of each bracket that is open.
    std::size_t values = 1;
    bool quoted = false;
    bool is_first_inside = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (quoted) {
            if (c == '\\') ++i;
            quoted = c != '"';
            continue;
        }
        if (c <= ' ') continue;
        const bool closes = c == ']' || c == '}';
        if (c == ',' || (is_first_inside && !closes)) ++values;
        quoted = c == '"';
        is_first_inside = c == '[' || c == '{';
        if (is_first_inside) keys.push_back(0);
        if (closes && !keys.empty()) keys.pop_back();
        const auto refuse = [&](std::string_view what, std::size_t limit, std::string_view unit) {
            const std::size_t line = first_line + std::ranges::count(text.substr(0, i), '\n');
            throw InputError(file, first_line > 0 ? line : 0,
                             formatted("{} than {} {}, which is the limit", what, limit, unit));
        };
        if (keys.size() > deepest_json) refuse("is nested deeper", deepest_json, "levels");
        if (values > most_json_values) refuse("has more", most_json_values, "values");
        if (c == ':' && !keys.empty() && ++keys.back() > most_json_keys)
            refuse("has more", most_json_keys, "keys in one object");
    }
}

std::string printable_json(std::string_view text) {
    std::string safe;
    safe.reserve(text.size());
    while (!text.empty()) {
        const auto lead = static_cast<unsigned char>(text.front());
        // All such characters start with one of these bytes.
        const std::size_t length = lead == 0xe2 ? 3 : lead == 0xc2 ? 2 : 1;
        const std::string_view character = text.substr(0, length);
        text.remove_prefix(character.size());
        if ((length == 1 && lead != 0x7f) || printable(character) == character) {
            safe += character;
            continue;
        }
        unsigned code = length == 1 ? lead : lead & (0xffU >> (length + 1));
        for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3fU);
        safe += formatted("\\u{:04x}", code);
    }
    return safe;
}

}  // namespace shmemtune
