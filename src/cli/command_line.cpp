#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include "cli/bisect.h"
#include "cli/flag_values.h"
#include "cli/probe_launch.h"
#include "report/printers.h"
#include "support/error.h"
#include "support/format.h"
#include "views/menu.h"

namespace shmemtune {
namespace {

using Arguments = std::vector<std::string>;

std::vector<Command> all_commands() {
    return {advise_command(), doctor_command(),  transport_command(),   nics_command(),
            exec_command(),   probe_command(),   analyze_command(),     tma_command(),
            bench_command(),  compare_command(), profile_command(),     experiment_command(),
            tune_command(),   report_command(),  rank_report_command(), node_report_command()};
}

/// "--output" of "-o,--output".
std::string long_flag(const Option& option) {
    return option.flag.substr(option.flag.find("--"));
}

void declare(CLI::App& app, const Command& command, Invocation& invocation) {
    app.footer(command.notes);
    app.add_option(command.operands.flag, invocation.operands, command.operands.help)
        ->type_name("");
    for (const OptionGroup& group : command.groups) {
        for (const Option& option : group.options) {
            const auto store = [&invocation, flag = long_flag(option)](const Arguments& values) {
                invocation.values[flag] = values;
                return true;
            };
            CLI::Option* added =
                option.value_name.empty()
                    ? app.add_flag_callback(
                          option.flag, [store] { store({""}); }, option.help)
                    : app.add_option(option.flag, CLI::callback_t(store), option.help)
                          ->type_name(option.value_name);
            added->group(group.title);
            if (option.repeatable) added->take_all();
        }
    }
}

void reject_unknown_flag(const Command& command, const Arguments& unknown) {
    if (unknown.empty()) return;
    Arguments flags;
    for (const OptionGroup& group : command.groups) {
        for (const Option& option : group.options) flags.push_back(long_flag(option));
    }
    const std::string flag = unknown.front().substr(0, unknown.front().find('='));
    throw UserError(formatted("{} has no flag {}{}; see `shmemtune {} --help`", command.name, flag,
                              did_you_mean(flag, {flags.begin(), flags.end()}), command.name));
}

/// Returns false if it only printed the help or the version.
bool parse(CLI::App& app, Arguments arguments, Console& console) {
    app.get_formatter()->column_width(32);
    std::ranges::reverse(arguments);
    try {
        app.parse(arguments);
        return true;
    } catch (const CLI::Success& request) {
        app.exit(request, console.out, console.err);
        return false;
    } catch (const CLI::ParseError& error) {
        throw UserError(error.what());
    }
}

ExitStatus run_command(const Command& command, const Arguments& arguments, Console& console) {
    const auto dashes = std::ranges::find(arguments, "--");
    CLI::App app(command.summary, "shmemtune " + command.name);
    Invocation invocation;
    declare(app, command, invocation);
    app.allow_extras();
    if (!parse(app, {arguments.begin() + 1, dashes}, console)) return ExitStatus::answered;
    reject_unknown_flag(command, app.remaining());
    if (dashes != arguments.end()) {
        Arguments& rest = command.takes_program ? invocation.program : invocation.operands;
        rest.insert(rest.end(), dashes + 1, arguments.end());
    }
    return command.run(invocation, console);
}

ExitStatus dispatch(const Arguments& arguments, Console& console) {
    if (arguments.empty()) {
        console.out << print_text(menu_document(), false);
        return ExitStatus::answered;
    }
    const std::vector<Command> commands = all_commands();
    std::vector<std::string_view> names;
    CLI::App app("Finds out why an NVSHMEM job is slow or will not start, and measures the fix.",
                 "shmemtune");
    app.set_version_flag("--version", "shmemtune " SHMEMTUNE_VERSION);
    for (const Command& command : commands) {
        if (command.name == arguments.front()) return run_command(command, arguments, console);
        if (command.is_hidden) continue;
        app.add_subcommand(command.name, command.summary);
        names.push_back(command.name);
    }
    if (is_one_of(arguments.front(), {"-h", "--help", "help", "--version"})) {
        parse(app, {arguments.front() == "--version" ? "--version" : "--help"}, console);
        return ExitStatus::answered;
    }
    throw UserError(formatted("there is no command '{}'{}; the commands are {}", arguments.front(),
                              did_you_mean(arguments.front(), names), join(names, ", ")));
}

}  // namespace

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
