#include "experiment/tma/scratch.h"

#include <unistd.h>

#include <map>

#include "support/error.h"
#include "support/format.h"
#include "support/output_file.h"
#include "support/text.h"

namespace shmemtune {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& path, const fs::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

fs::path resolved(const std::string& path) {
    std::error_code error;
    fs::path real = fs::canonical(path, error);
    if (error) throw InputError(path, 0, error.message());
    return real;
}

/// These name the user's own sources by absolute path, so a build in a copy would compile those.
bool is_build_configuration(const fs::path& path) {
    std::error_code ignored;
    return path.filename() == "CMakeCache.txt" || path.filename() == "CMakeFiles" ||
           fs::exists(path / "CMakeCache.txt", ignored) ||
           fs::exists(path / "meson-private", ignored);
}

}  // namespace

ProjectTree::ProjectTree(const std::string& root, const std::string& subject,
                         const std::vector<std::string>& linked,
                         const std::optional<std::string>& ignored)
    : root_(resolved(root)), subject_(resolved(subject)) {
    if (std::error_code error; ignored) ignored_ = fs::canonical(*ignored, error);
    for (const std::string& path : linked) linked_.push_back(resolved(path));
    if (!lies_in(subject_, root_) || subject_ == root_) {
        throw UserError(
            formatted("{} is outside {}, the folder that is copied; name one that holds "
                      "it with --project",
                      subject_.string(), root_.string()));
    }
    subject_ = subject_.lexically_relative(root_);
    survey(root_, {});
    const auto entry = std::ranges::find(entries_, subject_, &Entry::name);
    if (entry == entries_.end() || entry->kind != Entry::Kind::file || is_linked(root_)) {
        throw UserError(
            formatted("{} would not be copied, since it is under --link or in a build "
                      "folder",
                      subject));
    }
}

bool ProjectTree::is_linked(const Path& path) const {
    return std::ranges::any_of(linked_, [&](const Path& linked) { return lies_in(path, linked); });
}

void ProjectTree::survey(const Path& folder, const Path& name) {
    open_folders_.push_back(folder);
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        add(entry->path(), name / entry->path().filename());
    }
    open_folders_.pop_back();
}

void ProjectTree::add(const Path& path, const Path& name) {
    std::error_code error;
    const fs::file_status status = fs::symlink_status(path, error);
    if (path == ignored_) return;
    count(name, 0);
    if (fs::is_symlink(status)) {
        add_link(path, name);
    } else if (is_linked(path)) {
        entries_.push_back({Entry::Kind::link, name, path});
    } else if (name.filename() == ".git") {
        return;
    } else if (is_build_configuration(path)) {
        left_out_.push_back(name.string() + " (configured for your own folder)");
    } else if (access(path.c_str(), R_OK) != 0) {
        left_out_.push_back(name.string() + " (unreadable)");
    } else if (fs::is_directory(status)) {
        entries_.push_back({Entry::Kind::folder, name, path});
        survey(path, name);
    } else if (fs::is_regular_file(status)) {
        entries_.push_back({Entry::Kind::file, name, path});
        count(name, fs::file_size(path, error));
    }
}

void ProjectTree::add_link(const Path& path, const Path& name) {
    std::error_code error;
    const Path target =
        fs::weakly_canonical(path.parent_path() / fs::read_symlink(path, error), error);
    const auto holds = [&](const Path& open) { return lies_in(open, target); };
    if (!error && lies_in(target, root_)) {
        entries_.push_back(
            {Entry::Kind::link, name, target.lexically_relative((root_ / name).parent_path())});
    } else if (error || !fs::exists(target, error) || std::ranges::any_of(open_folders_, holds)) {
        left_out_.push_back(name.string() + " (a broken or circular link)");
    } else if (access(target.c_str(), W_OK) != 0 || fs::is_other(target, error)) {
        entries_.push_back({Entry::Kind::link, name, target});
    } else {
        add(target, name);
    }
}

void ProjectTree::count(const Path& name, std::uintmax_t bytes) {
    bytes_ += bytes;
    if (bytes_ <= most_bytes && entries_.size() <= most_entries) return;
    std::map<Path, std::uintmax_t> weights{{*name.begin(), 0}};
    for (const Entry& entry : entries_) {
        std::error_code ignored;
        if (entry.kind != Entry::Kind::file) continue;
        weights[*entry.name.begin()] +=
            bytes_ > most_bytes ? fs::file_size(entry.source, ignored) : 1;
    }
    const auto largest =
        std::ranges::max_element(weights, {}, [](const auto& weight) { return weight.second; });
    throw UserError(formatted(
        "{} holds over {} GiB or {} files, which is too much to copy; add `--link {}` if the "
        "commands only read that, or name a smaller folder with --project",
        root_.string(), most_bytes >> 30, most_entries, (root_ / largest->first).string()));
}

void ProjectTree::refuse_absolute_paths(std::string_view flag, std::string_view command) const {
    for (std::string_view word : words(command, " \t\n\"'`;&|<>()=:,")) {
        const std::size_t slash = word.find('/');
        // An absolute path stands alone, or after a flag such as -I.
        if (slash == std::string_view::npos || (slash > 0 && word.front() != '-')) continue;
        word.remove_prefix(slash);
        std::error_code error;
        const Path path = fs::weakly_canonical(word, error);
        if (error || !lies_in(path, root_) || is_linked(path)) continue;
        throw UserError(formatted(
            "{} names {}, which is your own and not the scratch copy's, so both arms would share "
            "it; write it as {}, or add `--link {}` if it is only read",
            flag, word, path.lexically_relative(fs::current_path()).string(), word));
    }
    // A path with a blank in it is not one word.
    if (contains(root_.string(), " ") && contains(command, root_.string()) && linked_.empty()) {
        throw UserError(formatted(
            "{} names {}, which is your own and not the scratch copy's; use a relative path", flag,
            root_.string()));
    }
}

std::string ProjectTree::copy_to(const std::string& folder, std::string_view subject_text) const {
    // Stale outputs must look older than the subject, also where times are in whole seconds.
    const auto latest = fs::file_time_type::clock::now() - std::chrono::seconds(2);
    try {
        fs::create_directories(folder);
        for (const Entry& entry : entries_) {
            const Path copy = folder / entry.name;
            if (entry.kind == Entry::Kind::folder) fs::create_directory(copy);
            if (entry.kind == Entry::Kind::link) fs::create_symlink(entry.source, copy);
            if (entry.kind != Entry::Kind::file || entry.name == subject_) continue;
            fs::copy_file(entry.source, copy);
            fs::last_write_time(copy, std::min(fs::last_write_time(entry.source), latest));
        }
    } catch (const fs::filesystem_error& error) {
        throw UserError(formatted("cannot copy {} into {}: {}; --out names another place",
                                  error.path1().string(), folder, error.code().message()));
    }
    write_file(folder / subject_, subject_text);
    const Path here = fs::current_path();
    return lies_in(here, root_) && here != root_
               ? (folder / here.lexically_relative(root_)).string()
               : folder;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

}  // namespace shmemtune
