#include "cli/tune_space.h"

#include <filesystem>

#include "advice/space/exports.h"
#include "advice/space/request.h"
#include "advice/space/values.h"
#include "cli/evidence_options.h"
#include "cli/flag_values.h"
#include "cli/job_options.h"
#include "cli/source_options.h"
#include "cli/tune_linkage.h"
#include "cli/value_lists.h"
#include "evidence/intake/inputs.h"
#include "evidence/intake/intake.h"
#include "evidence/probe/probe.h"
#include "experiment/paired/placeholders.h"
#include "measure/profile/program_place.h"
#include "model/job.h"
#include "nvshmem/settings/spelling.h"
#include "nvshmem/variables.h"
#include "support/error.h"
#include "support/format.h"
#include "support/line_reader.h"
#include "support/shell.h"

namespace shmemtune::tune {
namespace {

constexpr std::size_t most_source_files = 4096;

/// The other flags of `tune` can have a name that the readers of evidence take for their own.
Invocation only_space_flags(const Invocation& invocation) {
    Invocation own{.operands = invocation.operands};
    for (const OptionGroup& group : {space_options(), space_fact_options()}) {
        for (const Option& option : group.options) {
            if (invocation.has(option.flag))
                own.values[option.flag] = uses_of(invocation, option.flag);
        }
    }
    return own;
}

std::vector<AskedFactor> read_asked(const Invocation& invocation, const TunedCommands& commands) {
    std::vector<AskedFactor> asked;
    const std::string text =
        formatted("{} {} {}", join(commands.program, " "), commands.build, commands.check);
    for (auto& [name, values] : read_value_lists(invocation, "--param")) {
        if (filled_word(text, {{name, ""}}) == text) {
            throw UserError(
                formatted("--param {0}: no {{{0}}} stands in the command or in --build; "
                          "--env sets a variable",
                          name));
        }
        asked.push_back({name, std::move(values), true});
    }
    for (auto& [name, values] : read_value_lists(invocation, "--env"))
        asked.push_back({name, std::move(values)});
    return asked;
}

/// A `{NAME}` in capitals that nothing fills is more likely a slip than the program's own syntax.
Findings unfilled_placeholders(const TunedCommands& commands, const SearchSpace& space) {
    const std::string text =
        filled_word(formatted("{} {}", join(commands.program, " "), commands.build),
                    parameters_of(space, space.baseline()));
    for (std::size_t open = 0; (open = text.find('{', open)) != std::string::npos; ++open) {
        const std::string name = text.substr(open + 1, text.find('}', open) - open - 1);
        if ((open > 0 && text[open - 1] == '$') || name.empty() || !is_letter(name.front()) ||
            in_capitals(name) != name || !std::ranges::all_of(name, is_name_character))
            continue;
        return {{"placeholder-unfilled", Severity::warning,
                 formatted("No `--param` fills {{{}}}, so the command gets it as it is.", name),
                 formatted("Add `--param {}=v1,v2`.", name)}};
    }
    return {};
}

std::vector<std::string> read_kept(const Invocation& invocation) {
    std::vector<std::string> kept;
    for (const std::string& word : list_flag(invocation, "--keep")) {
        const std::string capitals = in_capitals(word);
        const std::string name = capitals.starts_with(setting_prefix)
                                     ? capitals
                                     : formatted("{}{}", setting_prefix, capitals);
        if (is_one_of(word, {transport_factor, nics_factor, all_collectives})) {
            kept.push_back(lower(word));
        } else if (find_setting(name)) {
            kept.push_back(name);
        } else {
            const SettingSpec* meant = respell(name).spec;
            const std::string hint =
                did_you_mean(lower(word), {transport_factor, nics_factor, all_collectives});
            throw UserError(formatted(
                "--keep takes a setting, transport, nics or collectives, not '{}'{}", word,
                hint.empty() && meant ? formatted(" (did you mean {}?)", meant->full_name())
                                      : hint));
        }
    }
    return kept;
}

/// The line that a shell runs, without any `sh -c` around it.
std::string shell_line_of(const std::vector<std::string>& program) {
    if (program.size() == 3 && is_one_of(base_name(program[0]), {"sh", "bash", "zsh", "dash"}) &&
        is_one_of(program[1], {"-c", "-lc", "-ec"}))
        return program[2];
    return program.size() == 1 ? program[0] : shell_command(program);
}

std::vector<std::string> texts_of_words(std::string_view line) {
    std::vector<std::string> texts;
    for (ShellWord& word : shell_words(line)) texts.push_back(std::move(word.text));
    return texts;
}

std::vector<std::string> baseline_words(const std::string& line,
                                        const std::vector<AskedFactor>& asked) {
    Variables parameters;
    for (const AskedFactor& factor : asked) {
        if (factor.is_parameter)
            parameters[factor.name] = with_ranges_expanded(factor.values, "--param " + factor.name)
                                          .front()
                                          .value_or("unset");
    }
    std::vector<std::string> texts = texts_of_words(line);
    for (std::string& text : texts) text = filled_word(text, parameters);
    return texts;
}

LaunchShape read_launch_shape(const std::string& line, const Variables& environment) {
    const ProgramPlaces found = find_program_places(line, ".", environment);
    if (found.rank_variables.empty() || found.places.size() != 1) return {};
    const ProgramPlace& place = found.places.front();
    return shape_of_launch(texts_of_words(line.substr(0, place.offset + place.replaced)),
                           environment);
}

void read_named_scripts(ProgramText& program, const std::vector<std::string>& command) {
    for (const std::string& word : command) {
        std::error_code error;
        if (!std::filesystem::is_regular_file(word, error)) continue;
        const std::string text = FileTree().read(std::filesystem::absolute(word)).value_or("");
        if (text.starts_with("#!") || word.ends_with(".py") || word.ends_with(".sh"))
            program.read_script(word, text);
    }
}

/// With the headers that they include from beside them.
void read_program_sources(ProgramText& program, const Invocation& invocation, Console& console) {
    std::vector<Input> inputs = list_inputs(uses_of(invocation, "--source"));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs.size() > most_source_files) {
            throw UserError(formatted("--source holds more than {} files, which is the limit",
                                      most_source_files));
        }
        const Input input = inputs[i];
        if (input.found_in_folder &&
            !is_one_of(std::filesystem::path(input.name).extension().string(),
                       {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".inl", ".py"}))
            continue;
        std::string text;
        with_input(input, console.in,
                   [&](std::istream& in, const std::string& name) { text = read_text(in, name); });
        program.read_source(input.title(), text);
        for (const std::string_view line : words(text, "\n")) {
            const auto parts = split(line, '"');
            if (parts.size() < 3 || join(words(parts[0]), "") != "#include") continue;
            const std::string header =
                (std::filesystem::path(input.name).parent_path() / parts[1]).lexically_normal();
            std::error_code error;
            if (std::filesystem::is_regular_file(header, error) &&
                std::ranges::count(inputs, header, &Input::name) == 0)
                inputs.push_back({header});
        }
    }
    if (invocation.has("--source") && !program.shows_calls())
        throw UserError("--source: nothing there names NVSHMEM; give the files that call it");
}

std::vector<ConfigFile> config_files_under(Variables environment) {
    std::erase_if(environment, [](const auto& entry) {
        return entry.first != "HOME" && entry.first != variable::conf_file;
    });
    Intake intake;
    for (const Capture& capture : capture_settings(FileTree(), environment)) {
        if (capture.kind == Capture::Kind::config) intake.read(capture);
    }
    return std::move(intake).nodes().front().settings.files;
}

void read_config_files(SpaceRequest& request) {
    Variables environment = request.environment;
    const auto& overwrites = request.program.overwrites();
    if (const auto named = overwrites.find(variable::conf_file); named != overwrites.end())
        environment[variable::conf_file] = named->second.value.value_or("");
    // A compute node can have an /etc/nvshmem.conf that this machine lacks.
    for (const Node& node : request.nodes) {
        for (const ConfigFile& file : node.settings.files) {
            if (!node.probed_live &&
                std::ranges::count(request.config_files, file.path, &ConfigFile::path) == 0)
                request.config_files.push_back(file);
        }
    }
    std::ranges::move(config_files_under(environment), std::back_inserter(request.config_files));
    for (const AskedFactor& asked : request.asked) {
        if (asked.is_parameter || asked.name != variable::conf_file) continue;
        for (const auto& path : asked.values) {
            std::ranges::move(config_files_under({{variable::conf_file, path.value_or("")}}),
                              std::back_inserter(request.searched_files));
        }
    }
}

/// A search of the program's own parameters by one PE learns nothing from a probe.
bool needs_evidence(const SpaceRequest& request, const Invocation& invocation) {
    return request.searches_nvshmem() || !invocation.operands.empty() ||
           invocation.has("--prefix") || invocation.has("--root") || request.shape.pes > 1 ||
           request.job.local_pes > 1;
}

}  // namespace

OptionGroup space_options() {
    return {
        "What to search",
        {{"--param", "NAME=v1,v2", "Fill {NAME} in the commands; the first is the baseline", true},
         {"--env", "NAME=v1,v2", "Set a variable; ranges are 1..8, or 32:1024 doubling", true},
         {"--auto", "", "Add the NVSHMEM settings that can matter on this node"},
         {"--keep", "NAME", "Hold a setting, or transport, nics or collectives", true},
         with_choices({"--require", "LIST", "Try only these transports", true},
                      all_names<Transport>()),
         with_choices({"--avoid", "LIST", "Never try these", true}, all_names<Transport>())}};
}

OptionGroup space_fact_options() {
    OptionGroup facts{"Facts that narrow the search"};
    for (const OptionGroup& group : {job_options(), evidence_options()}) {
        std::ranges::copy_if(
            group.options, std::back_inserter(facts.options), [](const Option& option) {
                return !is_one_of(
                    option.flag, {"--transport", "--profile", "--pid", "--on-target", "--timeout"});
            });
    }
    facts.options.push_back({"--arch", "sm_NN", "The GPUs' architecture, where nothing shows it"});
    facts.options.push_back(
        {"--source", "PATH", "The files that hold all the calls of NVSHMEM", true});
    return facts;
}

PlannedSpace plan_space(const Invocation& invocation, Console& console,
                        const TunedCommands& commands) {
    const Invocation own = only_space_flags(invocation);
    SpaceRequest request{.asked = read_asked(own, commands),
                         .is_automatic = own.has("--auto"),
                         .kept = read_kept(own),
                         .environment = console.environment,
                         .has_build = !commands.build.empty(),
                         .architecture = read_architecture(own),
                         .job = read_job(own, std::nullopt)};
    if (request.asked.empty() && !request.is_automatic)
        throw UserError(
            "there is nothing to search: give --auto, --env NAME=v1,v2 or --param NAME=v1,v2");

    const std::string line = shell_line_of(commands.program);
    request.shape = read_launch_shape(line, console.environment);
    request.program.read_command(line);
    read_named_scripts(request.program, texts_of_words(line));
    read_program_sources(request.program, own, console);

    request.nodes = needs_evidence(request, own)
                        ? read_nodes(own, console, std::nullopt, &request.job)
                        : nodes_of({}, own);
    if (request.searches_nvshmem())
        request.linkage = read_linkage(baseline_words(line, request.asked), request);
    read_config_files(request);
    PlannedSpace planned = plan_space(std::move(request));
    planned.findings =
        merged(std::move(planned.findings), unfilled_placeholders(commands, planned.space));
    return planned;
}

}  // namespace shmemtune::tune
