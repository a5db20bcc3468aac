#include "experiment/tune/commands.h"

#include <filesystem>
#include <ranges>
#include <set>

#include "advice/space/exports.h"
#include "advice/space/fallback.h"
#include "experiment/paired/placeholders.h"
#include "measure/profile/program_place.h"
#include "nvshmem/settings/catalogue.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/shell.h"
#include "support/whole_name.h"

namespace shmemtune::tune {
namespace {

constexpr std::string_view variables_of_compilers =
    "CC CXX CUDACXX CFLAGS CXXFLAGS CPPFLAGS CUDAFLAGS LDFLAGS NVCCFLAGS NVCC_APPEND_FLAGS "
    "NVCC_PREPEND_FLAGS TORCH_CUDA_ARCH_LIST";

std::set<std::string> variables_set_by(const Factor& factor) {
    std::set<std::string> names;
    for (const Level& level : factor.levels) {
        for (const auto& [name, value] : level.exports) names.insert(name);
        names.insert(level.unsets.begin(), level.unsets.end());
    }
    return names;
}

/// The command, and the scripts and makefiles that it runs.
std::string with_its_scripts(const std::string& command, const ProgramRequest& request) {
    namespace fs = std::filesystem;
    const bool makes = has_whole_name(command, "make") || has_whole_name(command, "cmake");
    std::string text = command;
    std::vector<ShellWord> named = shell_words(command);
    named.push_back({"."});
    for (const ShellWord& word : named) {
        const fs::path path = fs::path(request.folder) / word.text;
        const std::string held = FileTree().read(path).value_or("");
        const bool is_runnable_text = !runnable_file(path, request.folder, {}).empty() &&
                                      held.find('\0') == std::string::npos;
        if (is_runnable_text || held.starts_with("#!") ||
            is_one_of(path.extension().string(), {".sh", ".py", ".mk"}) ||
            icontains(path.filename().string(), "makefile"))
            text += formatted("\n{}", held);
        for (const char* name : {"Makefile", "makefile", "GNUmakefile", "CMakeLists.txt"}) {
            if (makes) text += formatted("\n{}", FileTree().read(path / name).value_or(""));
        }
    }
    return text;
}

/// One quoted word that is no file, as in `-- './app {N} | tail -1'`.
bool is_shell_line(const ProgramRequest& request) {
    return request.program.size() == 1 && contains(request.program[0], " ") &&
           runnable_file(request.program[0], request.folder, {}).empty();
}

std::vector<std::string> program_words(const ProgramRequest& request) {
    if (!is_shell_line(request)) return request.program;
    std::vector<std::string> texts;
    for (ShellWord& word : shell_words(request.program[0])) texts.push_back(std::move(word.text));
    return texts;
}

bool names_tool(const ProgramRequest& request, std::initializer_list<std::string_view> tools) {
    return std::ranges::any_of(program_words(request), [&](const std::string& word) {
        const std::string_view name = base_name(word);
        return is_one_of(name.substr(0, name.find('.')), tools);
    });
}

/// Open MPI forwards only what -x names, and `mpirun` may be Open MPI's.
bool launcher_may_drop_variables(const ProgramRequest& request) {
    const auto limits_export = [](const std::string& word) { return word.starts_with("--export"); };
    return names_tool(request, {"mpirun", "mpiexec", "orterun", "oshrun", "prterun", "jsrun"}) ||
           (names_tool(request, {"srun"}) &&
            (request.environment.contains("SLURM_EXPORT_ENV") ||
             std::ranges::any_of(program_words(request), limits_export)));
}

/// Ranks on other nodes would lack these, and NVSHMEM needs the same settings on all.
Variables exported_settings(const ProgramRequest& request) {
    const std::string program = join(request.program, " ");
    Variables settings;
    for (const auto& [name, value] : request.environment) {
        // A value that the command gives is the one that holds.
        if (name.starts_with("NVSHMEM_") && find_setting(name) &&
            !contains(program, formatted("{}=", name)))
            settings[name] = value;
    }
    return settings;
}

/// Empty if there is no variable to state.
std::string env_wrapper(const ProgramRequest& request, const Candidate& candidate) {
    const SearchSpace& space = request.space();
    const Variables set = environment_of(space, candidate, exported_settings(request));
    std::vector<std::string> wrapper{"/usr/bin/env"};
    for (const std::string& name : changes_of(space, candidate).unset)
        wrapper.insert(wrapper.end(), {"-u", name});
    for (const auto& [name, value] : set) wrapper.push_back(formatted("{}={}", name, value));
    return wrapper.size() > 1 ? shell_command(wrapper) : "";
}

std::string plain_command(const ProgramRequest& request, const Candidate& candidate) {
    const Variables parameters = parameters_of(request.space(), candidate);
    if (is_shell_line(request)) return filled_command(request.program[0], parameters);
    std::vector<std::string> program;
    for (const std::string& word : request.program)
        program.push_back(filled_word(word, parameters));
    return shell_command(program);
}

/// What stands between the command and the program, and is not known to pass variables on.
std::string barrier_in(const ProgramRequest& request, const std::string& text) {
    const bool is_wrapped = launcher_may_drop_variables(request);
    for (const char* tool : {"ssh", "pdsh", "clush", "docker", "podman", "kubectl", "sudo"}) {
        if (!is_wrapped && names_tool(request, {tool})) return tool;
    }
    for (const char* clearing : {"env -i", "--cleanenv", "--containall", "--export=NONE"}) {
        const bool is_passed = is_wrapped && std::string_view(clearing).starts_with("--export");
        if (!is_passed && contains(text, clearing)) return clearing;
    }
    return !is_wrapped && has_whole_name(text, "mpirun") ? "mpirun" : "";
}

}  // namespace

std::string launch_command(const ProgramRequest& request, const Candidate& candidate) {
    std::string command = plain_command(request, candidate);
    if (!launcher_may_drop_variables(request)) return command;
    const std::string wrapper = env_wrapper(request, candidate);
    if (wrapper.empty()) return command;
    const ProgramPlaces found = find_program_places(command, request.folder, request.environment);
    if (found.rank_variables.empty()) return command;
    for (const ProgramPlace& place : found.places | std::views::reverse) {
        const std::string word = shell_words(command.substr(place.offset)).front().text;
        // mpirun also looks in the working folder, which env does not.
        const bool is_only_here =
            !contains(word, "/") &&
            runnable_file(word, request.folder, request.environment).empty() &&
            !runnable_file(formatted("./{}", word), request.folder, {}).empty();
        command.replace(
            place.offset, place.replaced,
            formatted("{}{} {}{}", place.before, wrapper, place.after, is_only_here ? "./" : ""));
    }
    return command;
}

Arm launch_arm(const ProgramRequest& request, const Candidate& candidate, std::string name) {
    return {.name = std::move(name),
            .command = launch_command(request, candidate),
            .folder = request.folder,
            .environment = environment_of(request.space(), candidate, request.environment),
            .check = filled_command(request.paired.check.value_or(""),
                                    parameters_of(request.space(), candidate))};
}

Arm proving_arm(const ProgramRequest& request, const Candidate& candidate, std::string name) {
    ProgramRequest logged = request;
    logged.environment = proving_environment(request.environment);
    logged.paired.check.reset();
    return launch_arm(logged, candidate, std::move(name));
}

Candidate build_variant(const ProgramRequest& request, const Candidate& candidate) {
    Candidate variant = request.space().baseline();
    for (const std::size_t factor : request.built_factors) variant[factor] = candidate[factor];
    return variant;
}

Arm build_arm(const ProgramRequest& request, const Candidate& candidate, std::string name) {
    const Candidate variant = build_variant(request, candidate);
    return {std::move(name), filled_command(request.build, parameters_of(request.space(), variant)),
            request.folder, environment_of(request.space(), variant, request.environment)};
}

std::vector<std::size_t> factors_of_build(const ProgramRequest& request) {
    if (request.build.empty()) return {};
    const std::string text = with_its_scripts(request.build, request);
    const auto is_read = [&](const std::string& name) {
        return has_whole_name(text, name) || has_whole_name(variables_of_compilers, name);
    };
    std::vector<std::size_t> built;
    for (std::size_t i = 0; i < request.space().factors.size(); ++i) {
        const Factor& factor = request.space().factors[i];
        if (factor.levels.size() > 1 &&
            (factor.is_parameter ? contains(request.build, formatted("{{{}}}", factor.name))
                                 : std::ranges::any_of(variables_set_by(factor), is_read)))
            built.push_back(i);
    }
    return built;
}

bool launch_tells_builds_apart(const ProgramRequest& request) {
    const std::string program = join(request.program, " ");
    return std::ranges::all_of(request.built_factors, [&](std::size_t factor) {
        return has_whole_name(program, request.space().factors[factor].name);
    });
}

Findings obstacles_to_variables(const ProgramRequest& request) {
    const std::string text =
        with_its_scripts(plain_command(request, request.space().baseline()), request);
    const std::string barrier = barrier_in(request, text);
    std::vector<std::string> unnamed;
    for (const Factor& factor : request.space().factors) {
        for (const std::string& name : variables_set_by(factor)) {
            if (!has_whole_name(text, name)) unnamed.push_back(name);
        }
    }
    if (barrier.empty() || unnamed.empty()) return {};
    return {{"tune-variables-may-not-arrive", Severity::warning,
             formatted("The launch goes through `{}`, which may keep {} from the ranks.", barrier,
                       list_of(unnamed)),
             barrier == "mpirun"
                 ? "Open MPI passes to other nodes only what `-x NAME` names. Add that, or put "
                   "`mpirun` itself after `--`."
                 : "Pass each on by name, or search it as a `--param` that fills "
                   "`env NAME={NAME}` just before the program."}};
}

}  // namespace shmemtune::tune
