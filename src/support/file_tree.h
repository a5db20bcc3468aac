#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shmemtune {

/// Read-only access to a machine's files, or to a copy of them under a folder. Paths are
/// absolute as that machine sees them, and its symbolic links never lead out of the copy.
class FileTree {
public:
    explicit FileTree(std::string root = "/");

    [[nodiscard]] bool exists(const std::string& path) const;
    [[nodiscard]] std::optional<std::string> real_path(const std::string& path) const;

    /// The first MiB of a regular file.
    [[nodiscard]] std::optional<std::string> read(const std::string& path) const;

    /// Up to `length` bytes at each place where `marker` stands in a file of any size.
    [[nodiscard]] std::vector<std::string> find_in_file(const std::string& path,
                                                        std::string_view marker,
                                                        std::size_t length) const;

    /// The names in a folder, in natural order.
    [[nodiscard]] std::vector<std::string> list(const std::string& folder) const;

    /// The paths that exist for a pattern with `*` in any of its parts.
    [[nodiscard]] std::vector<std::string> glob(const std::string& pattern) const;

    [[nodiscard]] bool is_owned_by_user(const std::string& path) const;

private:
    /// Where the path lies on this machine; empty if it does not exist.
    [[nodiscard]] std::string locate(const std::string& path) const;

    std::string root_;  ///< Empty for this machine.
};

std::string_view base_name(std::string_view path);
std::string parent_folder(std::string_view path);

}  // namespace shmemtune
