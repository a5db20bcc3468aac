#include <array>
#include <ctime>
#include <ostream>

#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/help/completion.h"
#include "cli/help/manual_page.h"
#include "support/error.h"

namespace shmemtune {
namespace {

/// Today, unless a reproducible build fixes it.
std::string manual_date(const Variables& environment) {
    const auto fixed = parse_count(value_of(environment, "SOURCE_DATE_EPOCH"));
    const std::time_t moment = fixed ? *fixed : std::time(nullptr);
    std::tm parts{};
    std::array<char, sizeof "2000-01-31"> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%F", gmtime_r(&moment, &parts))};
}

ExitStatus run_manual(const Invocation& invocation, Console& console) {
    if (!invocation.operands.empty())
        throw UserError("manual takes no operand; for one command, see `shmemtune COMMAND --help`");
    console.out << manual_page(listed_commands(), manual_date(console.environment));
    return ExitStatus::answered;
}

ExitStatus run_completion(const Invocation& invocation, Console& console) {
    if (invocation.operands.size() != 1) throw UserError("completion takes one shell: bash or zsh");
    const bool is_bash = choice_index("the shell", invocation.operands[0], {"bash", "zsh"}) == 0;
    console.out << (is_bash ? bash_completion : zsh_completion)(listed_commands());
    return ExitStatus::answered;
}

}  // namespace

Command manual_command() {
    return {.name = "manual",
            .summary = "Print the manual page, for man",
            .notes = "To read it where no package is installed:\n  shmemtune manual | man -l -",
            .run = run_manual,
            .operands = {}};
}

Command completion_command() {
    return {.name = "completion",
            .summary = "Print the script that completes commands and flags in a shell",
            .notes =
                "Where no package is installed, add one of these to ~/.bashrc, or to ~/.zshrc "
                "after compinit:\n"
                "  source <(shmemtune completion bash)\n"
                "  source <(shmemtune completion zsh)",
            .run = run_completion,
            .operands = with_choices({"SHELL", "", "bash or zsh"}, {"bash", "zsh"})};
}

}  // namespace shmemtune
