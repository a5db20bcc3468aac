#include "helpers/temp_folder.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace shmemtune::test {
namespace fs = std::filesystem;

TempFolder::TempFolder() : path_(fs::temp_directory_path() / "shmemtune-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::string TempFolder::prepare(const std::string& name) const {
    const fs::path whole = path_ + "/" + name;
    fs::create_directories(whole.parent_path());
    return whole;
}

std::string TempFolder::write(const std::string& name, const std::string& text) const {
    std::string whole = prepare(name);
    std::ofstream(whole, std::ios::binary) << text;
    return whole;
}

std::string TempFolder::write_script(const std::string& name, const std::string& text) const {
    std::string whole = write(name, text);
    fs::permissions(whole, fs::perms::owner_all);
    return whole;
}

std::string TempFolder::link(const std::string& name, const std::string& target) const {
    std::string whole = prepare(name);
    fs::create_symlink(target, whole);
    return whole;
}

std::string TempFolder::read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path_ + "/" + name, std::ios::binary).rdbuf();
    return text.str();
}

}  // namespace shmemtune::test
