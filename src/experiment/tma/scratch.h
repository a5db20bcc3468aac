#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace shmemtune {

/// A survey of the user's folder, from which scratch copies are made. Nothing in a copy leads to
/// a place that a build could write to, but for the paths that the user asked to have linked.
class ProjectTree {
public:
    static constexpr std::uintmax_t most_bytes = std::uintmax_t{1} << 30;
    static constexpr std::size_t most_entries = 200'000;

    /// `ignored` is where the copies will go. Throws UserError if the folder is too large, or if
    /// `subject` would not be in a copy.
    ProjectTree(const std::string& root, const std::string& subject,
                const std::vector<std::string>& linked, const std::optional<std::string>& ignored);

    /// Throws UserError if the command reaches into the user's folder by an absolute path.
    void refuse_absolute_paths(std::string_view flag, std::string_view command) const;

    /// Files keep their times, and the subject, which gets this text, is the newest. Returns the
    /// counterpart of the current folder.
    std::string copy_to(const std::string& folder, std::string_view subject_text) const;

    /// What is not copied, each with its reason.
    [[nodiscard]] const std::vector<std::string>& left_out() const { return left_out_; }

private:
    using Path = std::filesystem::path;

    struct Entry {
        enum class Kind { folder, file, link } kind;
        Path name;    ///< From the root.
        Path source;  ///< What is copied, or linked to.
    };

    void survey(const Path& folder, const Path& name);
    void add(const Path& path, const Path& name);
    void add_link(const Path& path, const Path& name);
    void count(const Path& name, std::uintmax_t bytes);
    [[nodiscard]] bool is_linked(const Path& path) const;

    Path root_;
    Path subject_;  ///< From the root.
    Path ignored_;
    std::vector<Path> linked_;
    std::vector<Path> open_folders_;
    std::vector<Entry> entries_;
    std::vector<std::string> left_out_;
    std::uintmax_t bytes_ = 0;
};

/// A folder that is removed with all that it holds.
class ScratchFolder {
public:
    explicit ScratchFolder(std::string path) : path_(std::move(path)) {}
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;

    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string path_;
};

}  // namespace shmemtune
