#pragma once

#include <string>

namespace shmemtune::test {

/// A new folder that is removed with all that it holds.
class TempFolder {
public:
    TempFolder();
    ~TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;

    [[nodiscard]] const std::string& path() const { return path_; }

    /// These make any missing folders, and return the whole path.
    std::string write(const std::string& name, const std::string& text) const;
    std::string write_script(const std::string& name, const std::string& text) const;
    std::string link(const std::string& name, const std::string& target) const;

    [[nodiscard]] std::string read(const std::string& name) const;

private:
    [[nodiscard]] std::string prepare(const std::string& name) const;

    std::string path_;
};

}  // namespace shmemtune::test
