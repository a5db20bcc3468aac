#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/evidence.h"

namespace shmemtune {

/// What printed the lines at hand, as far as the text tells.
struct LineOrigin {
    std::string command;
    std::string config_file;        ///< Set while the lines are those of an NVSHMEM config file.
    bool config_is_unread = false;  ///< It lies where NVSHMEM does not look by itself.
    bool lists_files = false;       ///< Each line is about the file whose path it holds.
    std::string snapshot;           ///< The one that the text came in, if any.
    std::size_t serial = 0;         ///< Changes whenever another output begins.
};

/// "node.json[/proc/modules]", or the source alone where it came in no snapshot.
std::string name_inside(const std::string& snapshot, std::string_view source);

/// One line of evidence, free of colour codes, prefixes, prompt and outer blanks.
class Line {
public:
    Line(std::string_view content, const std::string& file_name, std::size_t line_number,
         const LineOrigin& printed_by);

    [[nodiscard]] const EvidenceRef& cite() const;
    [[noreturn]] void fail(const std::string& message) const;

    [[nodiscard]] bool has_key(std::string_view name) const { return iequals(key, name); }
    /// Empty past the last.
    [[nodiscard]] std::string_view word(std::size_t index) const {
        return index < words.size() ? words[index] : "";
    }

    const std::string_view text;
    const std::vector<std::string_view> words;
    std::string_view key;    ///< Before the first colon; empty without one.
    std::string_view value;  ///< After it.
    const std::string& file;
    const std::size_t number;
    const LineOrigin& origin;

private:
    mutable EvidenceRef evidence_;
};

}  // namespace shmemtune
