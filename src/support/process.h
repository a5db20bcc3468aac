#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "support/environment.h"

namespace shmemtune {

using CommandLine = std::vector<std::string>;

struct CommandResult {
    /// The statuses that a shell and `timeout` give.
    static constexpr int timed_out = 124;
    static constexpr int not_runnable = 126;
    static constexpr int not_found = 127;

    int status = 0;
    std::string output;  ///< Standard output and standard error together.
};

/// The seam to child processes.
class CommandRunner {
public:
    virtual ~CommandRunner() = default;

    /// Runs the commands side by side with empty input, and stops any that outlasts the limit.
    virtual std::vector<CommandResult> run_all(const std::vector<CommandLine>& commands,
                                               std::chrono::milliseconds limit) = 0;

    /// Replaces this process with the program. Returns only if that fails, with the error number.
    virtual int become(const CommandLine& command, const Variables& environment) = 0;
};

/// Gives each child a process group of its own, and leaves none running after an interrupt.
class SystemCommandRunner : public CommandRunner {
public:
    /// Programs are looked for on this environment's PATH, and run with it.
    explicit SystemCommandRunner(Variables environment) : environment_(std::move(environment)) {}

    std::vector<CommandResult> run_all(const std::vector<CommandLine>& commands,
                                       std::chrono::milliseconds limit) override;
    int become(const CommandLine& command, const Variables& environment) override;

private:
    Variables environment_;
};

}  // namespace shmemtune
