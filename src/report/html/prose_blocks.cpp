#include "report/html/blocks.h"
#include "report/html/markup.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::html {
namespace {

/// "error" for "error [id]: ...", and empty for what is no finding.
std::string_view severity_of(std::string_view text) {
    for (const std::string_view severity : {"error", "warning", "note"}) {
        if (text.starts_with(severity) && text.substr(severity.size()).starts_with(" [") &&
            contains(text, "]"))
            return severity;
    }
    return "";
}

/// The length of "Transport:" in "Transport: use ibrc", or 0.
std::size_t label_length(std::string_view text) {
    constexpr std::size_t longest = 32;
    const std::size_t colon = text.find(": ");
    if (colon > longest || text.find_first_of("`.,[") < colon) return 0;
    return colon + 1;
}

std::string with_label(std::string_view text) {
    const std::size_t length = label_length(text);
    if (length == 0) return prose(text);
    return formatted("<b>{}</b>{}", prose(text.substr(0, length)), prose(text.substr(length)));
}

}  // namespace

std::string with_severity(std::string_view text) {
    const std::string_view severity = severity_of(text);
    if (severity.empty()) return prose(text);
    const std::size_t start = severity.size() + 2;
    const std::size_t end = text.find(']');
    std::string_view rest = text.substr(end + 1);
    if (rest.starts_with(':')) rest.remove_prefix(1);
    return formatted(R"(<span class="badge {0}">{0}</span> <code class="id">{1}</code>{2})",
                     severity, escape(text.substr(start, end - start)), prose(rest));
}

std::string markup_of(const Paragraph& paragraph) {
    const std::string& text = paragraph.text;
    const bool is_answer =
        text.starts_with("Fix") || is_one_of(first_word(text), {"Decision:", "Resolution:"});
    return formatted("<p>{}</p>\n", is_answer ? with_label(text) : prose(text));
}

std::string markup_of(const List& list) {
    const bool has_labels = std::ranges::all_of(list.items, label_length);
    std::string markup = "<ul>\n";
    for (const std::string& item : list.items) {
        if (const std::string_view severity = severity_of(item); !severity.empty()) {
            markup +=
                formatted("<li class=\"finding {}\">{}</li>\n", severity, with_severity(item));
        } else {
            markup += formatted("<li>{}</li>\n", has_labels ? with_label(item) : prose(item));
        }
    }
    return markup + "</ul>\n";
}

std::string markup_of(const Links& links) {
    std::string markup = "<ul>\n";
    for (const Link& link : links.items) {
        markup += formatted("<li><a href=\"{}\"><code>{}</code></a>: {}</li>\n",
                            link_target(link.path), escape(link.path), prose(link.about));
    }
    return markup + "</ul>\n";
}

}  // namespace shmemtune::html
