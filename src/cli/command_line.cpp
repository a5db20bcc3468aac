#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include "cli/bisect.h"
#include "cli/flag_values.h"
#include "cli/help/help.h"
#include "cli/probe_launch.h"
#include "report/printers.h"
#include "support/error.h"
#include "support/format.h"
#include "views/menu.h"

namespace shmemtune {
namespace {

using Arguments = std::vector<std::string>;

std::vector<Command> all_commands() {
    return {advise_command(),      doctor_command(),     transport_command(), nics_command(),
            exec_command(),        probe_command(),      analyze_command(),   tma_command(),
            bench_command(),       compare_command(),    profile_command(),   experiment_command(),
            tune_command(),        report_command(),     manual_command(),    completion_command(),
            rank_report_command(), node_report_command()};
}

void declare(CLI::App& app, const Command& command, Invocation& invocation) {
    app.add_option("operands", invocation.operands);
    for (const OptionGroup& group : command.groups) {
        for (const Option& option : group.options) {
            const auto store = [&invocation, flag = option.long_flag()](const Arguments& values) {
                invocation.values[flag] = values;
                return true;
            };
            if (option.value_name.empty()) {
                app.add_flag_callback(option.flag, [store] { store({""}); });
                continue;
            }
            CLI::Option* added =
                app.add_option(option.flag, CLI::callback_t(store))->type_name(option.value_name);
            if (option.repeatable) added->take_all();
        }
    }
}

void reject_unknown_flag(const Command& command, const Arguments& unknown) {
    if (unknown.empty()) return;
    Arguments flags;
    for (const OptionGroup& group : command.groups) {
        for (const Option& option : group.options) flags.push_back(option.long_flag());
    }
    const std::string flag = unknown.front().substr(0, unknown.front().find('='));
    throw UserError(formatted("{} has no flag {}{}; see `shmemtune {} --help`", command.name, flag,
                              did_you_mean(flag, {flags.begin(), flags.end()}), command.name));
}

/// Returns false if the user asks for help.
bool parse(CLI::App& app, Arguments arguments) {
    std::ranges::reverse(arguments);
    try {
        app.parse(arguments);
        return true;
    } catch (const CLI::CallForHelp&) {
        return false;
    } catch (const CLI::ParseError& error) {
        throw UserError(error.what());
    }
}

ExitStatus run_command(const Command& command, const Arguments& arguments, Console& console) {
    const auto dashes = std::ranges::find(arguments, "--");
    CLI::App app;
    Invocation invocation;
    declare(app, command, invocation);
    app.allow_extras();
    if (!parse(app, {arguments.begin() + 1, dashes})) {
        console.out << command_help(command);
        return ExitStatus::answered;
    }
    reject_unknown_flag(command, app.remaining());
    if (dashes != arguments.end()) {
        Arguments& rest = command.after_dashes.empty() ? invocation.operands : invocation.program;
        rest.insert(rest.end(), dashes + 1, arguments.end());
    }
    return command.run(invocation, console);
}

ExitStatus dispatch(const Arguments& arguments, Console& console) {
    if (arguments.empty()) {
        console.out << print_text(menu_document(), false);
        return ExitStatus::answered;
    }
    const std::string& first = arguments.front();
    if (first == "help" && arguments.size() > 1) return dispatch({arguments[1], "--help"}, console);
    if (is_one_of(first, {"-h", "--help", "help", "--version"})) {
        console.out << (first == "--version" ? name_and_version() + "\n"
                                             : program_help(listed_commands()));
        return ExitStatus::answered;
    }
    const std::vector<Command> commands = all_commands();
    std::vector<std::string_view> names;
    for (const Command& command : commands) {
        if (command.name == first) return run_command(command, arguments, console);
        if (!command.is_hidden) names.push_back(command.name);
    }
    throw UserError(formatted("there is no command '{}'{}; the commands are {}", first,
                              did_you_mean(first, names), join(names, ", ")));
}

}  // namespace

std::vector<Command> listed_commands() {
    std::vector<Command> commands = all_commands();
    std::erase_if(commands, [](const Command& command) { return command.is_hidden; });
    return commands;
}

ExitStatus run_shmemtune(const Arguments& arguments, Console& console) {
    try {
        const ExitStatus status = dispatch(arguments, console);
        if (!console.out.flush()) throw UserError("standard output cannot be written");
        return status;
    } catch (const UserError& error) {
        console.err << "shmemtune: " << printable(error.what()) << '\n';
    } catch (const std::bad_alloc&) {
        console.err << "shmemtune: out of memory\n";
    } catch (const std::exception& error) {
        console.err << "shmemtune: internal error: " << printable(error.what()) << '\n';
    }
    const bool bisects =
        std::ranges::find(arguments, "--bisect") < std::ranges::find(arguments, "--");
    return bisects ? untestable_step : ExitStatus::unusable;
}

}  // namespace shmemtune
