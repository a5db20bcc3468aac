#include "evidence/readers/reader.h"
#include "evidence/readers/xml_topology.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace {

constexpr int deepest_nesting = 64;
constexpr std::size_t largest_document = std::size_t{16} << 20;

struct TooDeep : pugi::xml_tree_walker {
    pugi::xml_node found;

    bool for_each(pugi::xml_node& element) override {
        if (depth() >= deepest_nesting) found = element;
        return !found;
    }
};

/// Cuts an NCCL or hwloc document out of the stream, and parses it once it is whole.
class XmlReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        std::string_view text = line.text;
        owns_line_ = !root_.empty() || find_root(text);
        if (!owns_line_) return;
        source_.file = line.file;
        source_.lines.emplace_back(source_.text.size(), line.number);
        source_.text.append(text).push_back('\n');
        if (source_.text.size() > largest_document) {
            line.fail(formatted("the XML is over the limit of {} MiB", largest_document >> 20));
        }
        if (contains(text, "</" + root_)) finish();
    }

    void finish() override {
        if (root_.empty()) return;
        pugi::xml_document document;
        const auto result = document.load_buffer(source_.text.data(), source_.text.size(),
                                                 pugi::parse_default, pugi::encoding_utf8);
        if (!result) {
            throw InputError(
                source_.file, source_.line_at(result.offset),
                formatted("the XML is broken or cut short: {}", lower(result.description())));
        }
        if (TooDeep walker; !document.traverse(walker)) {
            throw InputError(
                source_.file, source_.line_at(walker.found.offset_debug()),
                formatted("the XML is nested deeper than {} levels, which is the limit",
                          deepest_nesting));
        }
        read_nccl_topology(document.child("system"), source_, draft_);
        read_hwloc_topology(document.child("topology"), source_, draft_);
        source_ = {};
        root_.clear();
    }

    [[nodiscard]] bool owns_line() const override { return owns_line_; }

private:
    /// Skips declarations and comments, and leaves the text at the root's start tag.
    bool find_root(std::string_view& text) {
        while (!(text = trim(text)).empty()) {
            in_comment_ |= text.starts_with("<!--") && !in_comment_;
            if (!in_comment_ && !text.starts_with("<?") && !text.starts_with("<!")) break;
            const auto rest = text_after(text, in_comment_ ? "-->" : ">");
            in_comment_ &= !rest;
            text = rest.value_or("");
        }
        const std::string_view tag = text.substr(0, text.find_first_of(" \t>"));
        if (tag == "<system" || tag == "<topology") root_ = tag.substr(1);
        return !root_.empty();
    }

    XmlSource source_;
    std::string root_;
    bool in_comment_ = false;
    bool owns_line_ = false;
};

}  // namespace

ReaderPtr make_xml_reader(NodeDraft& draft) {
    return std::make_unique<XmlReader>(draft);
}

}  // namespace shmemtune
