#include "cli/help/completion.h"
#include "support/format.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune {
namespace {

/// It works both as a file on `fpath`, and when it is sourced.
constexpr std::string_view zsh_frame = R"sh(#compdef shmemtune
# Written by `shmemtune completion zsh`.

_shmemtune() {{
    local -a names specs
    local after_dashes=_files dashes=${{words[(i)--]}}
    names=(
{}    )
    if ((CURRENT == 2)); then
        if [[ $PREFIX == -* ]]; then compadd -- --help --version; else _describe command names; fi
        return
    fi
    case $words[2] in
{}    esac
    if ((dashes < CURRENT)); then
        shift dashes words
        ((CURRENT -= dashes))
        $after_dashes
    else
        shift words
        ((CURRENT--))
        _arguments '--help[List the flags]' "${{specs[@]}}"
    fi
}}

if [[ $funcstack[1] == _shmemtune ]]; then _shmemtune "$@"; else compdef _shmemtune shmemtune; fi
)sh";

/// For a field of a spec of `_arguments`.
std::string zsh_field(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (contains("\\[]:", {&c, 1})) escaped += '\\';
        escaped += c;
    }
    return escaped;
}

std::string zsh_action(const Option& option) {
    const std::string choices = join(option.choices, " ");
    switch (completion_of(option)) {
        case Completes::choice: return "(" + choices + ")";
        case Completes::list_of_choices: return "_values -s , value " + choices;
        case Completes::file: return "_files";
        case Completes::folder: return "_files -/";
        case Completes::program: return "_cmdstring";
        case Completes::nothing: break;
    }
    return " ";
}

std::string zsh_spec(std::string_view flag, const Option& option) {
    const bool takes_value = !option.value_name.empty();
    return formatted(
        "{}{}{}[{}]{}", option.repeatable ? "*" : "", flag,
        takes_value && flag.starts_with("--") ? "=" : "", zsh_field(option.help),
        takes_value ? ":" + zsh_field(option.value_name) + ":" + zsh_action(option) : "");
}

std::string zsh_case(const Command& command) {
    std::string text = formatted("        {})\n", command.name);
    if (completion_after_dashes(command) == Completes::program)
        text += "            after_dashes=_normal\n";
    text += "            specs=(\n";
    const auto add = [&](const std::string& spec) {
        text += "                " + shell_quote(spec) + "\n";
    };
    for (const OptionGroup& group : command.groups) {
        for (const Option& option : group.options) {
            for (const std::string_view flag : split(option.flag, ',')) add(zsh_spec(flag, option));
        }
    }
    if (!command.operands.flag.empty())
        add("*:" + zsh_field(command.operands.help) + ":" + zsh_action(command.operands));
    return text + "            )\n            ;;\n";
}

}  // namespace

std::string zsh_completion(const std::vector<Command>& commands) {
    std::string names;
    std::string cases;
    for (const Command& command : commands) {
        names += "        " + shell_quote(command.name + ":" + command.summary) + "\n";
        cases += zsh_case(command);
    }
    return formatted(zsh_frame, names, cases);
}

}  // namespace shmemtune
