#include "experiment/tune/products.h"

#include <sys/stat.h>

#include <deque>
#include <filesystem>
#include <optional>
#include <sstream>

#include "support/file_tree.h"
#include "support/format.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune::tune {
namespace {

constexpr std::size_t most_watched_entries = 5000;
constexpr std::size_t largest_hashed_text = 1 << 20;

std::optional<FileMark> mark_of(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return FileMark{static_cast<std::uint64_t>(status.st_size),
                    status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

bool is_untouched(const FileMark& before, const FileMark& now) {
    return before.size == now.size && before.written == now.written;
}

/// Another release may hash otherwise, which only costs a build.
std::uint64_t hash_of_lines(const std::string& path, std::uint64_t size) {
    if (size == 0 || size > largest_hashed_text) return 0;
    const std::string text = FileTree().read(path).value_or("").substr(0, size);
    return text.size() == size && text.back() == '\n' ? std::hash<std::string>()(text) : 0;
}

std::vector<std::filesystem::path> paths_named_in(const std::string& commands,
                                                  const std::string& folder) {
    std::vector<std::filesystem::path> paths;
    const auto add = [&](std::string_view word) {
        paths.push_back((std::filesystem::path(folder) / word).lexically_normal());
    };
    for (const ShellWord& word : shell_words(commands)) {
        add(word.text);
        for (const std::string_view part : words(word.text, " \t\n=<>;&|'\"")) {
            if (part != word.text) add(part);
        }
    }
    return paths;
}

}  // namespace

FileMarks files_named_in(const std::string& commands, const std::string& folder) {
    FileMarks marks;
    for (const std::string path : paths_named_in(commands, folder)) {
        if (const auto mark = mark_of(path)) marks[path] = *mark;
    }
    return marks;
}

FileMarks files_around(const std::string& commands, const std::string& folder,
                       const std::string& store) {
    namespace fs = std::filesystem;
    FileMarks marks = files_named_in(commands, folder);
    std::deque<std::pair<fs::path, bool>> waiting{{folder, true}};  // With whether to go deeper.
    for (const auto& [path, mark] : marks) {
        if (!path.starts_with(folder)) waiting.emplace_back(parent_folder(path), false);
    }
    for (std::size_t seen = 0; !waiting.empty(); waiting.pop_front()) {
        std::error_code error;
        for (fs::directory_iterator entry(waiting.front().first, error);
             entry != fs::directory_iterator() && ++seen <= most_watched_entries;
             entry.increment(error)) {
            const fs::path& path = entry->path();
            if (path == store || path.filename().string().starts_with('.')) continue;
            if (const auto mark = mark_of(path)) marks[path] = *mark;
            if (waiting.front().second && entry->is_directory(error) && !entry->is_symlink(error))
                waiting.emplace_back(path, true);
        }
    }
    return marks;
}

FileMarks written_since(const FileMarks& before, FileMarks after) {
    std::erase_if(after, [&](const auto& file) {
        const auto old = before.find(file.first);
        return old != before.end() && is_untouched(old->second, file.second);
    });
    for (auto& [path, mark] : after) mark.text_hash = hash_of_lines(path, mark.size);
    return after;
}

bool are_intact(const FileMarks& products) {
    bool has_untouched = false;
    for (const auto& [path, mark] : products) {
        const auto now = mark_of(path);
        if (!now) return false;
        // The clock of a file system is coarse, so a quick rewrite may keep the time.
        if (mark.text_hash != 0 && mark.text_hash != hash_of_lines(path, mark.size)) return false;
        if (is_untouched(mark, *now)) {
            has_untouched = true;
        } else if (mark.text_hash == 0) {
            return false;
        }
    }
    return has_untouched;
}

std::string marks_text(const FileMarks& marks) {
    std::string text;
    for (const auto& [path, mark] : marks)
        text += formatted("{} {} {} {}\n", mark.size, mark.written, mark.text_hash, path);
    return text;
}

FileMarks read_marks(const std::string& text) {
    FileMarks marks;
    std::istringstream lines(text);
    std::string path;
    for (FileMark mark; lines >> mark.size >> mark.written >> mark.text_hash >> std::ws &&
                        std::getline(lines, path);)
        marks[path] = mark;
    return marks;
}

}  // namespace shmemtune::tune
