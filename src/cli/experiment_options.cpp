#include "cli/experiment_options.h"

#include "advice/moves/catalogue.h"
#include "cli/flag_values.h"
#include "cli/output.h"
#include "cli/paired_options.h"
#include "cli/stored_run.h"
#include "cli/value_lists.h"
#include "experiment/hypothesis/file.h"
#include "experiment/paired/placeholders.h"
#include "support/format.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

std::vector<ValueList> lists_of_two(const Invocation& invocation, std::string_view flag) {
    std::vector<ValueList> lists = read_value_lists(invocation, flag);
    for (const ValueList& list : lists) {
        if (list.values.size() <= 2) continue;
        throw UserError(
            formatted("{} {} has {} values, and an experiment compares two; write '\\,' for a "
                      "comma in a value",
                      flag, list.name, list.values.size()));
    }
    return lists;
}

void read_commands(const Invocation& invocation, hypothesis::Request& request) {
    for (const char* flag : {"--a", "--b", "--build"}) {
        if (invocation.has(flag) && trim(*invocation.value(flag)).empty())
            throw UserError(formatted("{} has no value", flag));
    }
    if (!invocation.program.empty() &&
        (invocation.has("--a") || invocation.has("--b") || !request.file.empty()))
        throw UserError("give the commands in one way: as --a and --b, after --, or in a file");
    request.a.command = invocation.value("--a").value_or(request.a.command);
    request.b.command = invocation.value("--b").value_or(request.b.command);
    request.build = invocation.value("--build").value_or(request.build);
}

/// A takes each parameter's first value, and B its last. Returns how many differ.
int apply_parameters(const Invocation& invocation, hypothesis::Request& request,
                     bool varies_otherwise) {
    std::array<Variables, 2> values;
    int varied = 0;
    const std::string uses =
        join(invocation.program, " ") + request.a.command + request.b.command + request.build;
    for (const ValueList& list : lists_of_two(invocation, "--param")) {
        if (!contains(uses, formatted("{{{}}}", list.name)))
            throw UserError(
                formatted("--param {0} fills {{{0}}}, which no command has", list.name));
        values[0][list.name] = list.values.front().value_or("unset");
        values[1][list.name] = list.values.back().value_or("unset");
        varied += static_cast<int>(list.values.size()) - 1;
    }
    const bool has_b = request.has_b() || varied > 0 || varies_otherwise;
    if (has_b && !request.has_b()) request.b.command = request.a.command;
    for (std::size_t i = 0; i < (has_b ? 2 : 1); ++i) {
        hypothesis::Variant& variant = i == 0 ? request.a : request.b;
        std::vector<std::string> program;
        for (const std::string& word : invocation.program)
            program.push_back(filled_word(word, values[i]));
        variant.command =
            program.empty() ? filled_command(variant.command, values[i]) : shell_command(program);
        const std::string check = request.paired.check.value_or("");
        if (filled_command(check, values[i]) != check)
            variant.check = filled_command(check, values[i]);
    }
    const std::array builds{filled_command(request.build, values[0]),
                            filled_command(request.build, values[1])};
    request.build = builds[0] == builds[1] ? builds[0] : "";
    if (builds[0] != builds[1])
        std::tie(request.a.build, request.b.build) = std::tie(builds[0], builds[1]);
    return varied;
}

void set_variable(hypothesis::Variant& variant, const std::string& name,
                  const std::optional<std::string>& value) {
    if (value) variant.environment[name] = *value;
    if (!value) variant.unset.push_back(name);
}

void apply_variations(const Invocation& invocation, hypothesis::Request& request) {
    const std::vector<ValueList> variables = lists_of_two(invocation, "--env");
    if (!request.file.empty() && (invocation.has("--param") || invocation.has("--env")))
        throw UserError(
            "--param and --env name A and B, and so does the file; put them in its commands");
    const int varied = apply_parameters(invocation, request, !variables.empty());
    request.is_bundled |= varied + variables.size() > 1;
    for (const ValueList& list : variables) {
        if (list.values.size() == 2) set_variable(request.a, list.name, list.values.front());
        set_variable(request.b, list.name, list.values.back());
        if (contains(request.build, list.name))
            request.a.build = request.b.build = std::exchange(request.build, "");
    }
}

}  // namespace

std::vector<std::string_view> move_choices() {
    std::vector<std::string_view> ids;
    for (const moves::Move& move : moves::catalogue()) ids.push_back(move.id);
    return ids;
}

std::vector<OptionGroup> experiment_options() {
    OptionGroup paired = paired_options();
    paired.options.insert(
        paired.options.end(),
        {{"--resume", "DIR", "Go on with a run that was interrupted"},
         {"--pairs", "N", "A fixed count, in place of the looks at 8, 12 and 20"},
         {"--aa", "", "Also time A against itself, for the noise"},
         guard_options().front(),
         guard_options().back(),
         with_choices({"--sanitizer", "TOOLS", "Compute Sanitizer's tools"}, sanitizer_choices()),
         {"--sanitizer-timeout", "SECONDS", "The limit of each tool; 120 by default"},
         {"--bisect", "", "Exit with 0 for good, 1 for bad, 125 for cannot tell"}});
    return {
        {"A and B",
         {{"--a", "CMD", "The baseline"},
          {"--b", "CMD", "The change"},
          {"--param", "NAME=A,B", "Fill {NAME} in the commands", true},
          {"--env", "NAME=A,B", "Set a variable; with one value, only for B", true},
          {"--build", "CMD", "Untimed, once for each variant that it depends on"}}},
        {"Hypothesis files",
         {{"--init", "", "Write FILE, or experiment.toml, to fill in"},
          with_choices({"--move", "ID", "Fill it from this move of the catalogue"}, move_choices()),
          {"--from", "PROFILE", "Add this profile's evidence and floor", true},
          {"--kernel", "NAME", "The profile's kernel; the longest by default"},
          {"--plan", "", "Check the file against its floor, and run nothing"}}},
        paired,
        output_options()};
}

hypothesis::Request read_experiment(const RunRequest& asked) {
    const Invocation invocation = invocation_of(asked);
    hypothesis::Request request = asked.file_name.empty()
                                      ? hypothesis::Request()
                                      : hypothesis::read_file(asked.file_text, asked.file_name);
    request.folder = asked.folder;
    request.paired = read_paired_settings(invocation, request.paired);
    if (const auto text = invocation.value("--pairs")) {
        request.paired.pairs = parse_count(*text).value_or(0);
        if (request.paired.pairs < hypothesis::fewest_pairs ||
            request.paired.pairs > hypothesis::most_fixed_pairs) {
            throw UserError(
                formatted("--pairs takes a number from {} to {}, not '{}'; fewer can show nothing",
                          hypothesis::fewest_pairs, hypothesis::most_fixed_pairs, *text));
        }
    }
    request.measures_noise |= invocation.has("--aa");
    if (invocation.has("--sanitizer")) request.sanitizers = read_sanitizer_tools(invocation);
    if (const auto seconds = seconds_flag(invocation, "--sanitizer-timeout"))
        request.sanitizer_limit = std::chrono::seconds(*seconds);
    add_guards(invocation, request.paired);
    read_commands(invocation, request);
    apply_variations(invocation, request);
    return request;
}

void require_runnable(const hypothesis::Request& request) {
    const bool lacks_command =
        request.a.command.empty() || (!request.has_b() && !request.measures_noise);
    if (lacks_command && request.file.empty()) {
        throw UserError(
            "experiment needs --a CMD and --b CMD, or --param or --env with -- PROGRAM, or a file "
            "that --init writes; --aa times A alone");
    }
    if (lacks_command) {
        throw InputError(
            request.file, 0,
            formatted("{} under [run] is empty (INSTANCE VALUE); --plan lists all that is missing",
                      request.a.command.empty() ? "a" : "b"));
    }
    if (!request.mediator.reading.counters.empty() && request.mediator.reading.kernel.empty())
        throw InputError(
            request.file, 0,
            "kernel under [mediator] is empty (INSTANCE VALUE), and the counter needs it");
}

}  // namespace shmemtune
