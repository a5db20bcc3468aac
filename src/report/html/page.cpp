#include "report/html/blocks.h"
#include "report/html/markup.h"
#include "report/html/style.h"
#include "report/printers.h"
#include "support/format.h"

namespace shmemtune::html {
namespace {

constexpr std::size_t least_listed_headings = 4;
constexpr int deepest_listed_level = 3;
/// With more headings than this, only those of level 2 are listed.
constexpr std::size_t most_listed_headings = 40;

/// Gathers the blocks. What precedes the first heading or figure is the answer, and is set off.
class Page {
public:
    explicit Page(std::string title) : title_(std::move(title)) {}

    void operator()(const Heading& heading) {
        if (heading.level == 1 && answer_.empty() && body_.empty()) {
            title_ = heading.text;
            return;
        }
        const int level = std::clamp(heading.level, 2, 6);
        headings_.push_back({level, heading.text});
        body_ += formatted("<h{0} id=\"s{1}\">{2}</h{0}>\n", level, headings_.size(),
                           with_severity(heading.text));
    }
    void operator()(const Paragraph& paragraph) { add_prose(markup_of(paragraph)); }
    void operator()(const List& list) { add_prose(markup_of(list)); }
    void operator()(const auto& block) { body_ += markup_of(block); }

    [[nodiscard]] std::string whole(std::string_view maker) const {
        std::string plain_title;
        for (const Span& span : spans_of(title_)) plain_title += escape(span.text);
        return formatted(
            R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<header><h1>{2}</h1><p>{3}</p></header>
<main>
{4}{5}{6}</main>
</body>
</html>
)",
            plain_title, style_sheet(), prose(title_), escape(maker),
            answer_.empty() ? "" : formatted("<div class=\"answer\">\n{}</div>\n", answer_),
            contents(), body_);
    }

private:
    void add_prose(const std::string& markup) { (body_.empty() ? answer_ : body_) += markup; }

    [[nodiscard]] std::string contents() const {
        if (headings_.size() < least_listed_headings) return "";
        const int deepest = headings_.size() > most_listed_headings ? 2 : deepest_listed_level;
        std::string markup = "<nav aria-label=\"Contents\"><b>Contents</b>\n";
        for (std::size_t i = 0; i < headings_.size(); ++i) {
            if (headings_[i].level > deepest) continue;
            markup += formatted("<a class=\"level{}\" href=\"#s{}\">{}</a>\n", headings_[i].level,
                                i + 1, with_severity(headings_[i].text));
        }
        return markup + "</nav>\n";
    }

    std::string title_;
    std::string answer_;
    std::string body_;
    std::vector<Heading> headings_;
};

}  // namespace
}  // namespace shmemtune::html

std::string shmemtune::print_html(const Document& document, std::string_view maker) {
    html::Page page(document.title().empty() ? "Report" : document.title());
    for (const Block& block : document.blocks()) std::visit(page, block);
    return page.whole(maker);
}
