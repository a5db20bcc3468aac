#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/evidence.h"

namespace shmemtune {

struct Setting {
    std::string value;
    EvidenceRef evidence;
    bool uncertain = false;  ///< A shell would expand it, or two inputs disagree.
};

using SettingMap = std::map<std::string, Setting, std::less<>>;

struct ConfigFile {
    std::string path;
    SettingMap values;
};

/// What the user has set today.
struct Settings {
    SettingMap environment;
    std::vector<ConfigFile> files;  ///< Lowest priority first.
};

/// A change to one line of a config file.
struct ConfigEdit {
    std::string path;
    std::string name;
    std::optional<std::string> value;  ///< None: delete the line.
    EvidenceRef evidence;
};

using Assignments = std::vector<std::pair<std::string, std::string>>;

/// What the user is told to change.
struct Exports {
    Assignments set;
    std::vector<std::string> unset;
    std::vector<ConfigEdit> config_edits;

    [[nodiscard]] bool empty() const {
        return set.empty() && unset.empty() && config_edits.empty();
    }
};

}  // namespace shmemtune
