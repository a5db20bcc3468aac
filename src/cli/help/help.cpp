#include "cli/help/help.h"

#include <algorithm>

#include "report/chart.h"
#include "report/wrapping.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr std::size_t flag_column = 32;
constexpr std::size_t command_column = 14;
constexpr std::size_t most_choices_shown = 10;

/// The text starts at `column`, and under the label if that is too long.
std::string help_entry(const std::string& label, std::string_view text, std::size_t column) {
    const std::string next_line = "\n" + std::string(column, ' ');
    std::string entry = "  " + label;
    entry += entry.size() + 2 > column ? next_line : std::string(column - entry.size(), ' ');
    return entry + join(wrap(text, page_width - column), next_line) + "\n";
}

}  // namespace

std::string name_and_version() {
    return "shmemtune " SHMEMTUNE_VERSION;
}

std::string usage_of(const Command& command) {
    std::string usage = "shmemtune " + command.name;
    if (!command.groups.empty()) usage += " [FLAG...]";
    for (const std::string& part : {command.operands.flag, command.after_dashes}) {
        if (!part.empty()) usage += " " + part;
    }
    return usage;
}

std::string label_of(const Option& option) {
    const std::string names = join(split(trim(option.flag, "[]."), ','), ", ");
    return option.value_name.empty() ? names : names + " " + option.value_name;
}

std::string description_of(const Option& option) {
    const auto is_named = [&](std::string_view choice) {
        return contains(option.help, choice) || contains(option.value_name, choice);
    };
    if (option.choices.size() > most_choices_shown || std::ranges::all_of(option.choices, is_named))
        return option.help;
    return formatted("{} ({})", option.help, join(option.choices, ", "));
}

std::string program_help(const std::vector<Command>& commands) {
    std::string text = formatted(
        "{}.\n\nUsage: shmemtune COMMAND [ARGUMENT...]\n       shmemtune --version\n\nCommands:\n",
        program_summary);
    for (const Command& command : commands)
        text += help_entry(command.name, command.summary, command_column);
    return text + "\n`shmemtune COMMAND --help` lists a command's flags.\n";
}

std::string command_help(const Command& command) {
    std::string text = formatted("{}.\n\nUsage: {}\n", command.summary, usage_of(command));
    const auto add = [&](const Option& option) {
        text += help_entry(label_of(option), description_of(option), flag_column);
    };
    if (!command.operands.flag.empty()) {
        text += "\n";
        add(command.operands);
    }
    for (const OptionGroup& group : command.groups) {
        text += "\n" + group.title + ":\n";
        std::ranges::for_each(group.options, add);
    }
    if (!command.notes.empty()) text += "\n";
    for (const std::string_view line : words(command.notes, "\n"))
        text += (is_example(line) ? std::string(line) : join(wrap(line, page_width), "\n")) + "\n";
    return text;
}

}  // namespace shmemtune
