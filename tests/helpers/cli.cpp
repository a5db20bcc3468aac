#include "helpers/cli.h"

#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/command_line.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune::test {

std::vector<CommandResult> FakeRunner::run_all(const std::vector<CommandLine>& commands,
                                               std::chrono::milliseconds /*limit*/) {
    std::vector<CommandResult> answers;
    for (const CommandLine& command : commands) {
        const auto found = results.find(join(command, " "));
        answers.push_back(found == results.end() ? CommandResult{CommandResult::not_found}
                                                 : found->second);
    }
    return answers;
}

int FakeRunner::become(const CommandLine& command, const Variables& environment) {
    became = command;
    became_with = environment;
    return 0;
}

nlohmann::json Reply::json() const {
    if (out.empty()) throw std::runtime_error("nothing was printed but: " + err);
    return nlohmann::json::parse(out);
}

std::string Reply::prose() const {
    return join(words(out, " \n"), " ");
}

std::vector<std::string> Reply::finding_ids() const {
    const nlohmann::json document = json();
    std::vector<std::string> ids;
    for (const auto& finding : document.at("findings")) ids.push_back(finding.at("id"));
    return ids;
}

Reply Cli::run(const std::string& arguments, const std::string& input) {
    std::vector<std::string> split_arguments;
    for (const ShellWord& word : shell_words(arguments)) split_arguments.push_back(word.text);
    std::istringstream in(input);
    std::ostringstream out;
    std::ostringstream err;
    Console console{.in = in,
                    .out = out,
                    .err = err,
                    .environment = environment,
                    .runner = runner,
                    .self = SHMEMTUNE_PATH};
    const ExitStatus status = run_shmemtune(split_arguments, console);
    return {static_cast<int>(status), out.str(), err.str()};
}

Reply ask(const std::string& command, const std::string& paste, const std::string& flags) {
    return Cli().run(command + " - --format json " + flags, paste);
}

CommandResult run_shell(const std::string& script, Variables environment) {
    environment.try_emplace("PATH", value_of(process_environment(), "PATH"));
    return SystemCommandRunner(environment)
        .run_all({{"sh", "-c", script}}, std::chrono::seconds(60))
        .front();
}

}  // namespace shmemtune::test
