#include "report/wrapping.h"

#include "report/document.h"
#include "support/text.h"

namespace shmemtune {
namespace {

bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

/// The words of the text. A code span is never broken; any other word is, past `width`.
std::vector<std::string> unbreakable_pieces(std::string_view text, std::size_t width) {
    std::vector<std::string> pieces(1);
    for (const Span& span : spans_of(text)) {
        if (span.is_code) {
            pieces.back() += "`" + span.text + "`";
            continue;
        }
        for (const char c : span.text) {
            const bool closes_code = pieces.back().ends_with('`') && contains(".,:;)", {&c, 1});
            const bool full = !closes_code && pieces.back().size() >= width &&
                              starts_character(c) && width_of(pieces.back()) >= width;
            if ((c == ' ' || full) && !pieces.back().empty()) pieces.emplace_back();
            if (c != ' ') pieces.back() += c;
        }
    }
    return pieces;
}

}  // namespace

std::size_t width_of(std::string_view text) {
    return std::ranges::count_if(text, starts_character);
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
    std::vector<std::string> lines(1);
    for (const std::string& piece : unbreakable_pieces(text, width)) {
        if (piece.empty()) continue;
        if (lines.back().empty()) {
            lines.back() = piece;
        } else if (width_of(lines.back()) + 1 + width_of(piece) <= width) {
            lines.back() += " " + piece;
        } else {
            lines.push_back(piece);
        }
    }
    return lines;
}

}  // namespace shmemtune
