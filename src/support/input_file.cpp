#include "support/input_file.h"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "support/error.h"
#include "support/format.h"
#include "support/line_reader.h"

namespace shmemtune {

std::ifstream open_input(const std::string& path) {
    if (std::error_code error; std::filesystem::is_directory(path, error))
        throw InputError(path, 0, "is a folder; name a file in it");
    std::ifstream file(path, std::ios::binary);
    if (!file) throw InputError(path, 0, formatted("cannot be opened: {}", std::strerror(errno)));
    return file;
}

std::string read_input(const std::string& path) {
    std::ifstream file = open_input(path);
    return read_text(file, path);
}

}  // namespace shmemtune
