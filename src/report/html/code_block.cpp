#include "report/html/blocks.h"
#include "report/html/markup.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::html {
namespace {

/// The line at which a hunk starts in one file: 12 for " -" in "@@ -12,7 +12,9 @@".
long hunk_start(std::string_view header, std::string_view marker) {
    const std::string_view rest = text_after(header, marker).value_or("");
    return parse_count(rest.substr(0, rest.find_first_of(", "))).value_or(0);
}

/// The style sheet shows the line numbers, so that a copy holds the diff alone.
std::string diff_lines(const std::vector<std::string>& lines) {
    std::string markup;
    bool in_hunk = false;
    long before = 0;
    long after = 0;
    for (const std::string& line : lines) {
        std::string_view kind = "same";
        if (line.starts_with("@@")) {
            in_hunk = true;
            before = hunk_start(line, " -");
            after = hunk_start(line, " +");
            kind = "hunk";
        } else if (!in_hunk || line.starts_with('\\')) {
            kind = "file";
        } else if (line.starts_with('+') || line.starts_with('-')) {
            kind = line.starts_with('+') ? "added" : "removed";
        }
        const std::string left =
            is_one_of(kind, {"same", "removed"}) ? std::to_string(before++) : "";
        const std::string right = is_one_of(kind, {"same", "added"}) ? std::to_string(after++) : "";
        markup += formatted("<span class=\"{}\" data-lines=\"{:>4} {:>4}\">{}\n</span>", kind, left,
                            right, escape(line));
    }
    return markup;
}

}  // namespace

std::string markup_of(const Code& code) {
    if (code.language == "diff")
        return formatted("<pre class=\"diff whole\"><code>{}</code></pre>\n",
                         diff_lines(code.lines));
    // Text sets some blocks off by an indent, which here the frame does.
    constexpr std::string_view indent = "    ";
    const bool is_indented = std::ranges::all_of(
        code.lines, [&](const std::string& line) { return line.starts_with(indent); });
    std::vector<std::string> lines;
    for (const std::string& line : code.lines) {
        const std::string text = escape(line.substr(is_indented ? indent.size() : 0));
        const bool is_comment = code.language == "sh" && line.starts_with("# ");
        lines.push_back(is_comment ? formatted("<span class=\"comment\">{}</span>", text) : text);
    }
    return formatted("<pre{}><code>{}</code></pre>\n",
                     code.language == "text" ? "" : " class=\"whole\"", join(lines, "\n"));
}

}  // namespace shmemtune::html
