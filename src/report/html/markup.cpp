#include "report/html/markup.h"

#include "report/document.h"
#include "support/text.h"

namespace shmemtune::html {
namespace {

/// A browser would break the line after a flag's hyphens.
std::string with_whole_flags(std::string_view safe) {
    constexpr std::size_t longest_flag = 24;
    std::string markup;
    for (const std::string_view word : split(safe, ' ')) {
        const bool is_flag = trim(word, "(").starts_with("--") && word.size() <= longest_flag;
        markup.append(is_flag ? "<span class=\"flag\">" : "").append(word);
        markup.append(is_flag ? "</span> " : " ");
    }
    markup.pop_back();
    return markup;
}

}  // namespace

std::string escape(std::string_view text) {
    std::string safe;
    for (const std::string_view part : split(text, '\t')) {
        for (const char c : printable(part)) {
            switch (c) {
                case '<': safe += "&lt;"; break;
                case '>': safe += "&gt;"; break;
                case '&': safe += "&amp;"; break;
                case '"': safe += "&quot;"; break;
                default: safe += c;
            }
        }
        safe += '\t';
    }
    safe.pop_back();
    return safe;
}

std::string prose(std::string_view text) {
    std::string markup;
    for (const Span& span : spans_of(text)) {
        const std::string safe = with_whole_flags(escape(span.text));
        markup += span.is_code ? "<code>" + safe + "</code>" : safe;
    }
    return markup;
}

}  // namespace shmemtune::html
