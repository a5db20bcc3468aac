#include "measure/profile/ncu_command.h"

#include <filesystem>

#include "measure/package/rank_report.h"
#include "measure/profile/ncu_values.h"
#include "measure/profile/program_place.h"
#include "support/add_once.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune {
namespace {

// The libraries' own kernels only start up or wait. Two profiled processes deadlock in them, as
// Nsight Compute lets one of them at a time run a kernel on a GPU.
constexpr auto all_but_libraries = "^(?!nvshmemi_|nccl|.*_on_stream_kernel)";

std::string name_pattern(const std::vector<std::string>& kernels) {
    if (kernels.empty()) return all_but_libraries;
    std::vector<std::string> names;
    for (const std::string& kernel : kernels) {
        std::string name = function_name(kernel);
        std::ranges::replace_if(name, [](char c) { return !is_name_character(c); }, '.');
        add_once(names, std::move(name));
    }
    return formatted("\\b({})$", join(names, "|"));
}

// Application replay runs no kernel twice in one process, whatever the number of passes.
std::vector<std::string> ncu_words(const CounterRequest& request) {
    std::vector<std::string> command{request.ncu, "--csv"};
    const auto add = [&](const char* flag, const std::string& value) {
        command.insert(command.end(), {flag, value});
    };
    add("--page", "raw");
    add("--print-units", "base");
    add("--log-file", join(split(request.csv, '%'), "%%"));
    add("--replay-mode", request.replays_kernels ? "kernel" : "application");
    add("--clock-control", request.clock_control);
    add("--cache-control", request.cache_control);
    // Under application-only, a child that the program forks hangs.
    add("--target-processes", "all");
    if (request.most_of_each > 0 && !request.kernels.empty()) {
        add("--kernel-id",
            formatted("::regex:{}:^[1-{}]$", name_pattern(request.kernels), request.most_of_each));
    } else {
        add("--kernel-name", "regex:" + name_pattern(request.kernels));
    }
    if (request.skipped_launches > 0)
        add("--launch-skip-before-match", std::to_string(request.skipped_launches));
    add("--launch-count", std::to_string(request.most_launches));
    add("--metrics", join(request.metrics, ","));
    return command;
}

/// A script that becomes its arguments, under Nsight Compute if this is the rank.
std::string rank_script(const CounterRequest& request, const std::string& rank) {
    const std::string mark = shell_quote(request.csv + ".started");
    const std::string only_once =
        formatted(R"(if [ -e "$0" ]; then echo "{}" >&2; exit 1; fi; : >"$0"; exec "$@")",
                  second_pass_refused);
    return formatted(R"([ "{}" = {} ] || exec "$@"; rm -f {}; exec {} /bin/sh -c {} {} "$@")", rank,
                     request.rank, mark, shell_command(ncu_words(request)), shell_quote(only_once),
                     mark);
}

std::string through_hook(const std::string& command, const CounterRequest& request) {
    std::vector<std::string_view> variables{"RANK"};
    variables.insert(variables.end(), rank_variable_names.begin(), rank_variable_names.end());
    std::string rank = first_set_of(variables);
    rank.insert(rank.find('}'), 1, '0');
    const std::string file = shell_quote(request.csv + ".sh");
    return formatted("printf '#!/bin/sh\\n%s\\n' {} >{} && chmod +x {} && export {}={}; {}",
                     shell_quote(rank_script(request, rank)), file, file, profile_hook, file,
                     command);
}

bool uses_hook(const std::string& command, const std::string& folder, const ProgramPlaces& found) {
    if (contains(command, profile_hook)) return true;
    std::vector<std::string> files{found.file};
    // As in `bash job.sh`.
    for (const ShellWord& word : shell_words(command)) {
        if (!word.text.ends_with(".sh")) continue;
        files.push_back(std::filesystem::absolute(std::filesystem::path(folder) / word.text));
    }
    return found.starts_others && std::ranges::any_of(files, [](const std::string& file) {
               const std::string text = FileTree().read(file).value_or("");
               return !text.starts_with("\177ELF") && contains(text, profile_hook);
           });
}

}  // namespace

std::string under_ncu(const std::string& command, const CounterRequest& request,
                      const std::string& folder, const Variables& environment) {
    const ProgramPlaces found = find_program_places(command, folder, environment);
    if (uses_hook(command, folder, found)) return through_hook(command, request);
    const std::string wrapper =
        found.rank_variables.empty()
            ? shell_command(ncu_words(request))
            : shell_command({"/bin/sh", "-c",
                             rank_script(request, first_set_of(found.rank_variables)), "sh"});
    if (found.places.empty()) return formatted("{} /bin/sh -c {}", wrapper, shell_quote(command));
    std::string wrapped;
    std::size_t copied = 0;
    for (const ProgramPlace& place : found.places) {
        wrapped += formatted("{}{}{} {}", command.substr(copied, place.offset - copied),
                             place.before, wrapper, place.after);
        copied = place.offset + place.replaced;
    }
    return wrapped.append(command, copied);
}

}  // namespace shmemtune
