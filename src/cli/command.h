#pragma once

#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/process.h"

namespace shmemtune {

enum class ExitStatus { answered = 0, bad_news = 1, unusable = 2, withheld = 3 };

/// All of the outside world that a command touches, but for files.
struct Console {
    std::istream& in;
    std::ostream& out;
    std::ostream& err;
    Variables environment;
    CommandRunner& runner;
    bool out_is_terminal = false;
    bool err_is_terminal = false;
    std::string self;  ///< The path of this executable.
};

struct Option {
    std::string flag;
    /// Empty for a switch. It also tells a shell what to complete: see `completion_of`.
    std::string value_name;
    std::string help;
    bool repeatable = false;
    std::vector<std::string_view> choices;  ///< For help and completion. The command checks them.

    /// "--output" of "-o,--output".
    [[nodiscard]] std::string long_flag() const { return flag.substr(flag.find("--")); }
};

inline Option with_choices(Option option, std::vector<std::string_view> choices) {
    option.choices = std::move(choices);
    return option;
}

struct OptionGroup {
    std::string title;
    std::vector<Option> options;
};

/// What the user typed after the command's name.
struct Invocation {
    std::map<std::string, std::vector<std::string>, std::less<>> values;  ///< By long flag.
    std::vector<std::string> operands;
    std::vector<std::string> program;  ///< What follows `--`, for a command that takes one.

    [[nodiscard]] bool has(std::string_view flag) const { return values.contains(flag); }
    [[nodiscard]] std::optional<std::string> value(std::string_view flag) const {
        const auto found = values.find(flag);
        return found == values.end() ? std::nullopt : std::optional(found->second.back());
    }
};

struct Command {
    std::string name;
    std::string summary;
    std::string notes;  ///< Under the flags. Each line is a paragraph, or an example if indented.
    std::vector<OptionGroup> groups;
    ExitStatus (*run)(const Invocation&, Console&);
    /// As in the usage line, such as "[-- PROGRAM...]". Without it, operands follow `--`.
    std::string after_dashes;
    Option operands{"[EVIDENCE...]", "", "Files, folders, or - for standard input"};
    bool is_hidden = false;  ///< Only shmemtune itself starts it.
};

Command advise_command();
Command doctor_command();
Command transport_command();
Command nics_command();
Command exec_command();
Command probe_command();
Command analyze_command();
Command tma_command();
Command bench_command();
Command rank_report_command();
Command report_command();
Command compare_command();
Command profile_command();
Command experiment_command();
Command tune_command();
Command manual_command();
Command completion_command();

/// Those that are not hidden, in the order of `--help`.
std::vector<Command> listed_commands();

}  // namespace shmemtune
