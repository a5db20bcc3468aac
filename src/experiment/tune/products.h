#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// What a build made, and whether that is still there.
namespace shmemtune::tune {

struct FileMark {
    std::uint64_t size = 0;
    std::int64_t written = 0;
    /// Of a small text that ends a line, which a later build may add to, as to a log. Else 0.
    std::uint64_t text_hash = 0;
};

using FileMarks = std::map<std::string, FileMark>;  ///< By path.

/// The files that the commands' words name.
FileMarks files_named_in(const std::string& commands, const std::string& folder);

/// Those, their neighbours, and the first few thousand under `folder`, without those in `store`.
FileMarks files_around(const std::string& commands, const std::string& folder,
                       const std::string& store);

FileMarks written_since(const FileMarks& before, FileMarks after);

/// Whether one of them is untouched, and any other was only added to.
bool are_intact(const FileMarks& products);

std::string marks_text(const FileMarks& marks);
FileMarks read_marks(const std::string& text);

}  // namespace shmemtune::tune
