#include "helpers/manual.h"

#include <re2/re2.h>

#include <utility>

#include "support/file_tree.h"
#include "support/text.h"

namespace shmemtune::test::manual {
namespace {

std::string anchor_of(std::string_view heading) {
    std::string anchor;
    for (const char c : lower(trim(heading, "# "))) {
        if (c == ' ' || c == '-') anchor += '-';
        if (is_name_character(c)) anchor += c;
    }
    return anchor;
}

void read_prose(std::string prose, Section& section) {
    std::ranges::replace(prose, '\n', ' ');
    section.spans = groups_in(prose, "`([^`]+)`");
    RE2::GlobalReplace(&prose, "`[^`]+`", "code");
    section.links = groups_in(prose, R"(\]\(([^)]+)\))");
}

Page read_page(const std::string& path, std::string text) {
    RE2::GlobalReplace(&text, R"(\\\n *)", "");
    Page page{path, {Section()}};
    std::string prose;
    std::string_view fence;
    for (const std::string_view line : words(text, "\n")) {
        Section& section = page.sections.back();
        if (trim(line).starts_with("```")) {
            fence = fence.empty() ? trim(line) : "";
            if (is_one_of(fence, {"```sh", "```bash", "```"})) section.scripts.emplace_back();
        } else if (is_one_of(fence, {"```sh", "```bash", "```"})) {
            section.scripts.back().emplace_back(trim(line));
        } else if (fence.empty() && line.starts_with('#')) {
            read_prose(std::exchange(prose, ""), section);
            page.sections.push_back({anchor_of(line)});
        } else if (fence.empty()) {
            prose.append(line).append("\n");
        }
    }
    read_prose(prose, page.sections.back());
    return page;
}

std::vector<Page> read_pages() {
    const FileTree checkout(SOURCE_DIR);
    std::vector<Page> all;
    for (const char* pattern : {"/README.md", "/docs/*.md", "/skills/*/*.md"}) {
        for (const std::string& path : checkout.glob(pattern))
            all.push_back(read_page(path.substr(1), checkout.read(path).value()));
    }
    return all;
}

}  // namespace

const std::vector<Page>& pages() {
    static const std::vector<Page> all = read_pages();
    return all;
}

std::vector<std::string> groups_in(std::string_view text, const std::string& pattern) {
    const RE2 expression(pattern);
    std::vector<std::string> groups;
    re2::StringPiece rest(text.data(), text.size());
    for (std::string group; RE2::FindAndConsume(&rest, expression, &group);)
        groups.push_back(group);
    return groups;
}

}  // namespace shmemtune::test::manual
