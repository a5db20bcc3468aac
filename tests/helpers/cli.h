#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "support/process.h"

namespace shmemtune::test {

/// Answers each command from a table. One that is not in it is "not found".
class FakeRunner : public CommandRunner {
public:
    std::vector<CommandResult> run_all(const std::vector<CommandLine>& commands,
                                       std::chrono::milliseconds limit) override;
    int become(const CommandLine& command, const Variables& environment) override;

    std::map<std::string, CommandResult> results;  ///< By the command's words, joined by blanks.
    CommandLine became;
    Variables became_with;
};

struct Reply {
    int status;
    std::string out;
    std::string err;

    [[nodiscard]] nlohmann::json json() const;
    /// Standard output with each run of white space as one blank, so that wrapping does not matter.
    [[nodiscard]] std::string prose() const;
    [[nodiscard]] std::vector<std::string> finding_ids() const;
};

/// Runs the whole program in this process. `arguments` is split as a shell would.
struct Cli {
    Reply run(const std::string& arguments, const std::string& input = "");

    Variables environment;
    FakeRunner runner;
};

/// Runs `COMMAND - --format json FLAGS` on a paste.
Reply ask(const std::string& command, const std::string& paste, const std::string& flags = "");

/// Runs a real `sh -c`, with this process's PATH and the given variables.
CommandResult run_shell(const std::string& script, Variables environment = {});

}  // namespace shmemtune::test
