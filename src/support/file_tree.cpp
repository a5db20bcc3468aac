#include "support/file_tree.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support/text.h"

namespace shmemtune {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

void push_reversed(std::vector<std::string>& pending, std::string_view path) {
    const auto parts = words(path, "/");
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) pending.emplace_back(*part);
}

std::ifstream open_regular(const std::string& path) {
    std::error_code error;
    // Opening a pipe or a device could block.
    return fs::is_regular_file(path, error) ? std::ifstream(path, std::ios::binary)
                                            : std::ifstream();
}

std::size_t append_from(std::ifstream& file, std::string& text, std::size_t most) {
    const std::size_t before = text.size();
    text.resize(before + most);
    file.read(text.data() + before, static_cast<std::streamsize>(most));
    text.resize(before + static_cast<std::size_t>(file.gcount()));
    return text.size() - before;
}

}  // namespace

FileTree::FileTree(std::string root) : root_(fs::absolute(std::move(root)).lexically_normal()) {
    while (root_.ends_with('/')) root_.pop_back();
}

std::optional<std::string> FileTree::real_path(const std::string& path) const {
    std::vector<std::string> pending;
    push_reversed(pending, path);
    std::string resolved;
    for (int links_left = 40; !pending.empty();) {
        const std::string part = std::move(pending.back());
        pending.pop_back();
        if (part == ".." && !resolved.empty()) resolved.erase(resolved.rfind('/'));
        if (part == "." || part == "..") continue;
        const std::string here = root_ + resolved + "/" + part;
        std::error_code error;
        const fs::file_status status = fs::symlink_status(here, error);
        if (error) return std::nullopt;
        if (!fs::is_symlink(status)) {
            resolved += "/" + part;
            continue;
        }
        std::string target = fs::read_symlink(here, error);
        if (error || --links_left == 0) return std::nullopt;
        if (target.starts_with(root_ + "/")) target.erase(0, root_.size());
        if (target.starts_with('/')) resolved.clear();
        push_reversed(pending, target);
    }
    return resolved.empty() ? "/" : resolved;
}

std::string FileTree::locate(const std::string& path) const {
    const auto real = real_path(path);
    return real ? root_ + *real : "";
}

bool FileTree::exists(const std::string& path) const {
    return real_path(path).has_value();
}

std::optional<std::string> FileTree::read(const std::string& path) const {
    std::ifstream file = open_regular(locate(path));
    if (!file.is_open()) return std::nullopt;
    std::string text;
    while (text.size() < mebibyte && append_from(file, text, 4096) > 0) {
    }
    return file.bad() ? std::nullopt : std::optional(std::move(text));
}

std::vector<std::string> FileTree::find_in_file(const std::string& path, std::string_view marker,
                                                std::size_t length) const {
    std::ifstream file = open_regular(locate(path));
    std::vector<std::string> found;
    std::string window;
    for (bool more = file.is_open(); more;) {
        more = append_from(file, window, mebibyte) > 0;
        const std::size_t settled =
            more ? window.size() - std::min(window.size(), length) : window.size();
        for (auto at = window.find(marker); at < settled; at = window.find(marker, at + 1)) {
            found.push_back(window.substr(at, length));
        }
        window.erase(0, settled);
    }
    return found;
}

std::vector<std::string> FileTree::list(const std::string& folder) const {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(locate(folder), error), end; !error && entry != end;
         entry.increment(error)) {
        names.push_back(entry->path().filename());
    }
    std::ranges::sort(names, natural_less);
    return names;
}

std::vector<std::string> FileTree::glob(const std::string& pattern) const {
    std::vector<std::string> paths{""};
    for (const std::string_view piece : words(pattern, "/")) {
        const std::string part(piece);
        std::vector<std::string> longer;
        for (const std::string& path : paths) {
            if (!contains(part, "*")) {
                longer.push_back(path + "/" + part);
                continue;
            }
            for (const std::string& name : list(path)) {
                if (fnmatch(part.c_str(), name.c_str(), 0) == 0)
                    longer.push_back(path + "/" + name);
            }
        }
        paths = std::move(longer);
    }
    std::erase_if(paths, [&](const std::string& path) { return !exists(path); });
    return paths;
}

bool FileTree::is_owned_by_user(const std::string& path) const {
    struct stat status{};
    return stat(locate(path).c_str(), &status) == 0 && status.st_uid == geteuid();
}

std::string_view base_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string parent_folder(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return std::string(slash == std::string_view::npos ? "" : path.substr(0, slash));
}

}  // namespace shmemtune
