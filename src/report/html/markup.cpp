#include "report/html/markup.h"

#include "report/document.h"
#include "support/text.h"

namespace shmemtune::html {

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
    for (const Span& span : spans_of(text))
        markup += span.is_code ? "<code>" + escape(span.text) + "</code>" : escape(span.text);
    return markup;
}

}  // namespace shmemtune::html
