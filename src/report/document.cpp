#include "report/document.h"

#include "report/picture.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune {

void Document::heading(int level, std::string text) {
    blocks_.emplace_back(Heading{level, std::move(text)});
}

void Document::paragraph(std::string text) {
    if (!text.empty()) blocks_.emplace_back(Paragraph{std::move(text)});
}

void Document::list(std::vector<std::string> items) {
    if (!items.empty()) blocks_.emplace_back(List{std::move(items)});
}

void Document::table(Table table) {
    if (!table.rows.empty()) blocks_.emplace_back(std::move(table));
}

void Document::code(std::string language, std::vector<std::string> lines) {
    if (!lines.empty()) blocks_.emplace_back(Code{std::move(language), std::move(lines)});
}

void Document::links(Links links) {
    if (!links.items.empty()) blocks_.emplace_back(std::move(links));
}

void Document::figure(Picture picture, std::vector<std::string> as_text) {
    blocks_.emplace_back(
        Figure{std::make_shared<const Picture>(std::move(picture)), {"text", std::move(as_text)}});
}

void Document::append(const Document& other) {
    blocks_.insert(blocks_.end(), other.blocks_.begin(), other.blocks_.end());
}

std::vector<Span> spans_of(std::string_view text) {
    std::string line = printable(text);
    std::ranges::replace(line, '\n', ' ');
    const auto parts = split(line, '`');
    std::vector<Span> spans;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const bool opened = i % 2 == 1;
        const bool closed = i + 1 < parts.size();
        if (opened && !closed) {
            spans.push_back({"`" + std::string(parts[i])});
        } else if (!parts[i].empty()) {
            spans.push_back({std::string(parts[i]), opened});
        }
    }
    return spans;
}

std::string link_target(std::string_view path) {
    while (path.starts_with("//")) path.remove_prefix(1);
    std::string target;
    for (const char c : path) {
        const bool plain = is_letter(c) || is_digit(c) || contains("/._-", std::string_view(&c, 1));
        target += plain ? std::string(1, c) : formatted("%{:02X}", static_cast<unsigned char>(c));
    }
    return target;
}

}  // namespace shmemtune
