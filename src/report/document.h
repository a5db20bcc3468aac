#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace shmemtune {

/// Prose, list items and cells are plain text, in which `backquotes` mark a command or a name.
/// A heading or an item that starts like "error [id]" is a finding.
struct Heading {
    int level = 1;
    std::string text;
};
struct Paragraph {
    std::string text;
};
struct List {
    std::vector<std::string> items;
};
struct Table {
    std::vector<std::string> header;
    std::vector<std::vector<std::string>> rows;
};
/// Never wrapped, so that it can be pasted.
struct Code {
    std::string language;
    std::vector<std::string> lines;
};

struct Link {
    std::string path;  ///< Of a file.
    std::string about;
};
struct Links {
    std::vector<Link> items;
};

struct Picture;
/// HTML draws the picture. The other forms print `as_text`, which may be empty.
struct Figure {
    std::shared_ptr<const Picture> picture;
    Code as_text;
};

using Block = std::variant<Heading, Paragraph, List, Table, Code, Links, Figure>;

/// A report, before a printer gives it a form. Empty blocks are left out.
class Document {
public:
    void heading(int level, std::string text);
    void paragraph(std::string text);
    void list(std::vector<std::string> items);
    void table(Table table);
    void code(std::string language, std::vector<std::string> lines);
    void links(Links links);
    void figure(Picture picture, std::vector<std::string> as_text = {});
    void append(const Document& other);

    /// Names the page of a report that has no heading of level 1. Only HTML shows it.
    void set_title(std::string title) { title_ = std::move(title); }
    [[nodiscard]] const std::string& title() const { return title_; }
    [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }

private:
    std::string title_;
    std::vector<Block> blocks_;
};

struct Span {
    std::string text;
    bool is_code = false;
};

/// The text as one printable line, cut at its pairs of backquotes.
std::vector<Span> spans_of(std::string_view text);

/// The path as a URL that can name neither a scheme nor a host.
std::string link_target(std::string_view path);

}  // namespace shmemtune
