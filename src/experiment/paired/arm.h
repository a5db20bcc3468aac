#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "support/environment.h"

namespace shmemtune {

/// One way to run the user's program.
struct Arm {
    std::string name;     ///< It also names the logs.
    std::string command;  ///< For a shell.
    std::string folder;
    Variables environment;  ///< All of it.
    std::string input;      ///< A file, or empty for none.
};

struct ArmOutput {
    int status = 0;
    bool timed_out = false;
    std::string text;  ///< Standard output, then standard error.
    double seconds = 0;
    std::string log;  ///< The file that holds `text`.

    /// "exited with status 1", or empty if it ended well.
    [[nodiscard]] std::string failure() const;
};

/// The seam between an experiment and its processes.
class ArmRunner {
public:
    virtual ~ArmRunner() = default;

    /// `purpose` says why, in a word or two. Throws UserError after an interrupt.
    virtual ArmOutput run(const Arm& arm, const std::string& purpose,
                          std::chrono::seconds limit) = 0;
};

/// Told what is being done: at its start, and then about once a second.
using ProgressReport = std::function<void(const std::string& task)>;

}  // namespace shmemtune
