#include "fuzz/harness.h"

#include <algorithm>
#include <sstream>

#include "cli/command.h"
#include "cli/profile_inputs.h"
#include "helpers/temp_folder.h"
#include "measure/profile/profile_files.h"
#include "support/error.h"
#include "support/text.h"

namespace shmemtune::fuzz {
namespace {

class NoPrograms : public CommandRunner {
    std::vector<CommandResult> run_all(const std::vector<CommandLine>& commands,
                                       std::chrono::milliseconds /*limit*/) override {
        if (!commands.empty()) throw std::logic_error("it starts " + commands[0].at(0));
        return {};
    }
    int become(const CommandLine& /*command*/, const Variables& /*environment*/) override {
        return 0;
    }
};

/// It stays in its folder, and is at most one folder down, where no file can be in the way.
bool is_plain_name(std::string_view name) {
    const auto is_plain = [](char c) { return is_name_character(c) || c == '.' || c == '-'; };
    const auto parts = split(name, '/');
    const auto is_part = [&](std::string_view part) {
        return !part.empty() && part.size() < 100 && part[0] != '.' &&
               std::ranges::all_of(part, is_plain);
    };
    return parts.size() <= 2 && std::ranges::all_of(parts, is_part) &&
           contains(parts.back(), ".") && (parts.size() == 1 || !contains(parts[0], "."));
}

using Files = std::vector<std::pair<std::string, std::string>>;

Files files_in(std::string_view text) {
    constexpr std::string_view mark = "@@file ";
    Files files{{"input.txt", ""}};
    while (!text.empty()) {
        const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size()) + 1);
        text.remove_prefix(line.size());
        if (line.starts_with(mark) && is_plain_name(trim(line.substr(mark.size())))) {
            if (files.back().second.empty()) files.pop_back();
            files.emplace_back(trim(line.substr(mark.size())), "");
        } else {
            files.back().second += line;
        }
    }
    return files;
}

/// `profile` has Nsight Compute export such a file, where that is installed.
bool would_be_exported(const Files::value_type& file) {
    static const bool has_ncu = !find_ncu({}, {}).empty();
    std::istringstream text(file.second);
    return has_ncu && profile_format(text, file.first) == ProfileFormat::ncu_report;
}

std::string first_kernel(std::string_view text) {
    const auto names = words(text_after(text, "__global__ void ").value_or("").substr(0, 99), " (");
    return names.empty() ? "kernel" : std::string(names[0]);
}

Invocation invocation_of(const std::vector<std::string_view>& recipe,
                         const std::map<std::string_view, std::string>& fillings) {
    Invocation invocation;
    std::vector<std::string>* rest = &invocation.operands;
    for (std::size_t i = 1; i < recipe.size(); ++i) {
        std::string word(recipe[i]);
        for (const auto& [name, filling] : fillings) {
            const std::size_t at = recipe[i].find(name);
            if (at != std::string::npos) word.replace(at, name.size(), filling);
        }
        if (word == "--") {
            rest = &invocation.program;
        } else if (word.starts_with("--")) {
            invocation.values[word.substr(0, word.find('='))] = {
                std::string(text_after(word, "=").value_or(""))};
        } else {
            rest->push_back(word);
        }
    }
    return invocation;
}

const Command& command_named(std::string_view name) {
    static const std::vector<Command> commands = listed_commands();
    return *std::ranges::find(commands, name, &Command::name);
}

std::string format_for(const Command& command, std::size_t choice) {
    const std::vector<std::string> formats{"text", "json", "markdown", "html", "sarif"};
    return formats[choice % (formats.size() - (command.name == "analyze" ? 0 : 1))];
}

void require_printable(std::string text) {
    std::ranges::replace(text, '\t', ' ');
    const std::string safe = printable(text);
    if (safe == text) return;
    const auto at = std::ranges::mismatch(text, safe).in1 - text.begin();
    throw std::logic_error("it prints what a terminal would act on, after: " +
                           safe.substr(0, at).substr(std::max<std::ptrdiff_t>(at - 200, 0)));
}

}  // namespace

const std::map<std::string, std::vector<std::string>, std::less<>>& families() {
    static const std::map<std::string, std::vector<std::string>, std::less<>> all{
        {"evidence",
         {"advise FOLDER", "advise FOLDER --nvshmem-version=3.9.1 --gpus=0-7 --pes=64 --app=deepep",
          "doctor FOLDER --nvshmem-version=3.4.5 --upgrade-to=3.9.1",
          "nics FOLDER --nvshmem-version=3.7.2 --transport=ibgda --gpus=0,1 --ports=all",
          "nics FOLDER --nvshmem-version=3.5.21 --transport=ibrc --gpus=0-3 --per-rank",
          "transport FIRST --profile=LAST", "probe FOLDER", "probe FOLDER --redact --save=-",
          "exec FOLDER --gpus=0,1 --nvshmem-version=3.8.0 -- program"}},
        {"results",
         {"report FIRST", "compare FIRST", "compare FIRST LAST",
          "compare FIRST --unit=us --chunk=64K", "compare FIRST LAST --vary=release,transport"}},
        {"profiles",
         {"profile FOLDER", "profile FOLDER --gpu=H200", "profile FOLDER --nvshmem --wait=barrier",
          "compare FIRST LAST", "experiment - --init --from=FIRST"}},
        {"stored",
         {"report FOLDER", "experiment FIRST --plan", "compare FOLDER", "compare FOLDER FOLDER"}},
        {"source",
         {"analyze FIRST", "tma FIRST --kernel=KERNEL --patch --nvshmem-version=3.9.1",
          "tma FIRST --kernel=KERNEL --patch --direct --donation=all --peers=mixed",
          "analyze FIRST --compile-commands=LAST", "analyze FIRST -- @LAST"}}};
    return all;
}

ExitStatus run_input(std::string_view family, std::string_view input) {
    if (input.size() < 2) return ExitStatus::unusable;
    const auto choice = [&](int at) { return static_cast<unsigned char>(input[at] - 'a'); };
    const std::vector<std::string>& recipes = families().at(std::string(family));
    const auto recipe = words(recipes[choice(0) % recipes.size()]);
    const Command& command = command_named(recipe[0]);

    const test::TempFolder folder;
    const Files files = files_in(input.substr(2));
    for (const auto& [name, text] : files) folder.write(name, text);
    const auto path_of = [&](const auto& file) { return folder.path() + "/" + file.first; };
    Invocation invocation = invocation_of(recipe, {{"FOLDER", folder.path()},
                                                   {"FIRST", path_of(files.front())},
                                                   {"LAST", path_of(files.back())},
                                                   {"KERNEL", first_kernel(input)}});
    const std::string format = format_for(command, choice(1));
    invocation.values["--format"] = {format};

    std::istringstream in;
    std::ostringstream out;
    std::ostringstream err;
    NoPrograms runner;
    Console console{in, out, err, {{"SLURM_LOCALID", "1"}}, runner};
    ExitStatus status = ExitStatus::unusable;
    try {
        if (family != "profiles" || std::ranges::none_of(files, would_be_exported))
            status = command.run(invocation, console);
    } catch (const UserError& error) {
        // This is how the parser's child process passes on an exception. The fuzzer learns the
        // words, and other errors quote them from its input.
        constexpr std::string_view sign = "cannot be analysed: internal error";
        if (family == "source" && contains(error.what(), sign) && !contains(input, sign)) throw;
    }
    // A diff must hold the file's own bytes.
    if (!invocation.has("--patch") || format != "text") require_printable(out.str());
    require_printable(err.str());
    return status;
}

}  // namespace shmemtune::fuzz
