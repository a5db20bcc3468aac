#include "cli/help/completion.h"
#include "support/format.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr std::string_view bash_functions = R"sh(
# _shmemtune_offer WORD KIND [CHOICE...]
_shmemtune_offer() {
    local word=$1 kind=$2 given=
    shift 2
    case $kind in
        choice) mapfile -t COMPREPLY < <(compgen -W "$*" -- "$word") ;;
        list)
            [[ $word == *,* ]] && given=${word%,*},
            mapfile -t COMPREPLY < <(compgen -P "$given" -W "$*" -- "${word##*,}")
            compopt -o nospace
            ;;
        file) compopt -o default ;;
        folder) compopt -o dirnames ;;
        program)
            mapfile -t COMPREPLY < <(compgen -c -- "$word")
            compopt -o filenames
            ;;
    esac
}

_shmemtune() {
    local word=$2 before=${COMP_WORDS[COMP_CWORD - 1]} commands flags operands dashes value i
    COMPREPLY=()
    # Bash makes three words of --flag=value.
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    _shmemtune_describe "${COMP_WORDS[1]}" "$before"
    if ((COMP_CWORD == 1)); then
        _shmemtune_offer "$word" choice "$commands" --help --version
        return
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if [[ $dashes == program ]] && ((i + 1 == COMP_CWORD)); then
            _shmemtune_offer "$word" program
        elif [[ $dashes == program ]] && declare -F _command_offset >/dev/null; then
            _command_offset $((i + 1))
        else
            _shmemtune_offer "$word" file
        fi
        return
    done
    if [[ -v value ]]; then
        _shmemtune_offer "$word" "${value[@]}"
    elif [[ $word == -* ]]; then
        _shmemtune_offer "$word" choice "${flags-}" --help
    else
        _shmemtune_offer "$word" "${operands[@]-nothing}"
    fi
}

complete -F _shmemtune shmemtune
)sh";

/// The KIND and the choices of `_shmemtune_offer`.
std::string bash_offer(Completes completion, const std::vector<std::string_view>& choices = {}) {
    switch (completion) {
        case Completes::choice: return "choice " + shell_quote(join(choices, " "));
        case Completes::list_of_choices: return "list " + shell_quote(join(choices, " "));
        case Completes::file: return "file";
        case Completes::folder: return "folder";
        case Completes::program: return "program";
        case Completes::nothing: break;
    }
    return "nothing";
}

std::string bash_case(const Command& command) {
    std::vector<std::string> flags;
    std::string values;
    for (const OptionGroup& group : command.groups) {
        for (const Option& option : group.options) {
            flags.push_back(option.long_flag());
            if (option.value_name.empty()) continue;
            values += formatted("                {}) value=({}) ;;\n",
                                join(split(option.flag, ','), " | "),
                                bash_offer(completion_of(option), option.choices));
        }
    }
    return formatted(R"(        {})
            flags={}
            operands=({})
            dashes={}
            case $2 in
{}            esac
            ;;
)",
                     command.name, shell_quote(join(flags, " ")),
                     bash_offer(completion_of(command.operands), command.operands.choices),
                     bash_offer(completion_after_dashes(command)), values);
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands) {
    std::vector<std::string> names;
    std::string cases;
    for (const Command& command : commands) {
        names.push_back(command.name);
        cases += bash_case(command);
    }
    return formatted(R"(# Written by `shmemtune completion bash`.

# _shmemtune_describe COMMAND FLAG
_shmemtune_describe() {{
    commands={}
    case $1 in
{}    esac
}}
{})",
                     shell_quote(join(names, " ")), cases, bash_functions);
}

}  // namespace shmemtune
