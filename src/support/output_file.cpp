#include "support/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace fs = std::filesystem;

void write_file(const std::string& path, std::string_view text) {
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    const bool in_place = fs::exists(old) && !fs::is_regular_file(old);
    const std::string target = fs::is_regular_file(old) ? fs::canonical(path).string() : path;
    const std::string draft = in_place ? target : formatted("{}.{}.tmp", target, getpid());

    std::ofstream file(draft, std::ios::binary);
    if (fs::is_regular_file(old)) fs::permissions(draft, old.permissions(), error);
    file << text;
    file.close();
    if (file && (in_place || std::rename(draft.c_str(), target.c_str()) == 0)) return;
    const std::string reason = std::strerror(errno);
    if (!in_place) fs::remove(draft, error);
    throw UserError(formatted("cannot write {}: {}", path, reason));
}

void make_folders(const std::string& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error) throw UserError(formatted("cannot make {}: {}", path, error.message()));
}

}  // namespace shmemtune
