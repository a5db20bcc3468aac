#include "source/flags.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "source/limits.h"
#include "source/prelude.h"
#include "support/error.h"
#include "support/format.h"
#include "support/input_file.h"
#include "support/json_text.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune {
namespace {

namespace fs = std::filesystem;
using Flags = std::vector<std::string>;

struct Option {
    std::string_view spelling;
    std::string_view meaning;
};

/// A longer spelling comes before any that it starts with.
constexpr Option options[] = {{"--include-path", "-I"},
                              {"--system-include", "-isystem"},
                              {"--define-macro", "-D"},
                              {"--undefine-macro", "-U"},
                              {"--pre-include", "-include"},
                              {"--include", "-include"},
                              {"--std", "-std"},
                              {"--options-file", "@"},
                              {"--compiler-options", "-Xcompiler"},
                              {"--gpu-architecture", "-arch"},
                              {"--gpu-code", "-arch"},
                              {"--generate-code", "-arch"},
                              {"--cuda-gpu-arch", "-arch"},
                              {"--offload-arch", "-arch"},
                              {"-gencode", "-arch"},
                              {"-arch", "-arch"},
                              {"-code", "-arch"},
                              {"-Xcompiler", "-Xcompiler"},
                              {"-optf", "@"},
                              {"-isystem", "-isystem"},
                              {"-iquote", "-I"},
                              {"-idirafter", "-isystem"},
                              {"-include", "-include"},
                              {"-std", "-std"},
                              {"-I", "-I"},
                              {"-D", "-D"},
                              {"-U", "-U"},
                              {"@", "@"}};

using Setting = std::pair<std::string_view, std::string>;

Flags flags_in(std::string_view text) {
    Flags flags;
    for (const std::string_view line : split(text, '\n')) {
        for (ShellWord& word : shell_words(line)) flags.push_back(std::move(word.text));
    }
    return flags;
}

/// nvcc takes lists, as in -DA,B=2. The commas of -DF(x,y)=g(x,y) and -DP=1,2 are not such.
Flags items_of(std::string_view meaning, const std::string& value) {
    if (meaning == "-D" && value.find_first_of("(<{\"") != std::string::npos) return {value};
    Flags items;
    for (const std::string_view item : words(value, ",")) {
        if (meaning == "-D" && !items.empty() && !is_letter(item[0]) && item[0] != '_') {
            items.back() += "," + std::string(item);
        } else {
            items.emplace_back(item);
        }
    }
    return items;
}

/// Those that bear on parsing, with relative paths taken from `folder`. Returns how many flags it
/// met, which options files can multiply.
std::size_t add_settings(const Flags& flags, const fs::path& folder, std::vector<Setting>& settings,
                         int depth = 0) {
    constexpr int deepest = 8;
    constexpr std::size_t most_flags = 100'000;
    if (depth > deepest)
        throw UserError(
            formatted("options files nest deeper than {} levels, which is the limit", deepest));
    std::size_t count = 0;
    const auto tally = [&](std::size_t more) {
        if ((count += more) <= most_flags) return;
        throw UserError(
            formatted("there are more than {} compiler flags, which is the limit", most_flags));
    };
    tally(flags.size());
    for (std::size_t i = 0; i < flags.size(); ++i) {
        const auto spells = [&](const Option& option) {
            return flags[i].starts_with(option.spelling);
        };
        const Option* option = std::ranges::find_if(options, spells);
        if (option == std::end(options) || flags[i].starts_with("-stdlib")) continue;
        std::string value = flags[i].substr(option->spelling.size());
        if (value.empty() && i + 1 < flags.size()) {
            value = flags[++i];
        } else if (value.starts_with('=')) {
            value.erase(0, 1);
        }
        const std::string_view meaning = option->meaning;
        for (const std::string& item : items_of(meaning, value)) {
            const fs::path path = folder / item;
            std::error_code ignored;
            if (meaning == "@") {
                tally(1 + add_settings(flags_in(read_input(path)), folder, settings, depth + 1));
            } else if (meaning == "-Xcompiler") {
                tally(add_settings(flags_in(item), folder, settings, depth + 1));
            } else if (meaning == "-I" || meaning == "-isystem" ||
                       (meaning == "-include" && fs::exists(path, ignored))) {
                settings.emplace_back(meaning, path);
            } else {
                settings.emplace_back(meaning, item);
            }
        }
    }
    return count;
}

/// Code for an older standard parses as C++17, which the prelude needs.
std::string standard_for(std::string_view asked) {
    if (asked.ends_with("++20") || asked.ends_with("++2a")) return "-std=gnu++20";
    if (asked.ends_with("++23") || asked.ends_with("++2b")) return "-std=gnu++23";
    return "-std=gnu++17";
}

fs::path normal(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path), ignored);
}

}  // namespace

Flags parser_arguments(const SourceRequest& request) {
    const std::string prelude(prelude_folder);
    Flags arguments = flags_in(
        "-triple x86_64-unknown-linux-gnu -x cuda -fsyntax-only -w -Wno-everything -ferror-limit 0 "
        "-fno-spell-checking -fno-builtin -fcxx-exceptions -fexceptions -fgnuc-version=12.2.0 "
        "-fcuda-allow-variadic-functions -nostdsysteminc -nobuiltininc -disable-free");
    arguments.insert(arguments.end(),
                     {"-ftemplate-depth=" + std::to_string(limits::template_depth),
                      "-fbracket-depth", std::to_string(limits::bracket_depth),
                      "-D__CUDA_ARCH__=" + std::to_string(request.architecture * 10),
                      "-I" + prelude + "cuda", "-include", prelude + "prelude.h"});
    std::vector<Setting> settings;
    add_settings(request.flags, "", settings);
    std::string standard;
    Flags system_folders;
    for (const auto& [meaning, value] : settings) {
        if (meaning == "-std") {
            standard = value;
        } else if (meaning != "-arch") {  // The request has the one that was chosen.
            Flags& list = meaning == "-isystem" ? system_folders : arguments;
            list.insert(list.end(), {std::string(meaning), value});
        }
    }
    // A project's own "math.h" comes before the stand-in, and a compiler's comes after it.
    arguments.insert(arguments.end(), {standard_for(standard), "-isystem", prelude + "builtin",
                                       "-isystem", prelude + "standard"});
    arguments.insert(arguments.end(), system_folders.begin(), system_folders.end());
    return arguments;
}

Flags flags_from_database(const std::string& database, const std::string& path) {
    const fs::path file = fs::is_directory(database) ? fs::path(database) / "compile_commands.json"
                                                     : fs::path(database);
    const fs::path wanted = normal(path);
    std::vector<Setting> settings;
    const std::string text = read_input(file);
    check_json_limits(text, file);
    try {
        const auto entries = nlohmann::json::parse(text);
        const auto folder_of = [&](const nlohmann::json& entry) {
            return file.parent_path() / entry.at("directory").get<std::string>();
        };
        const auto entry = std::ranges::find_if(entries, [&](const nlohmann::json& candidate) {
            const std::string name = candidate.at("file");
            return fs::path(name).filename() == fs::path(path).filename() &&
                   normal(folder_of(candidate) / name) == wanted;
        });
        if (entry == entries.end()) {
            throw InputError(file, 0, "has no entry for " + path + "; give its flags after --");
        }
        add_settings(entry->contains("arguments")
                         ? entry->at("arguments").get<Flags>()
                         : flags_in(entry->at("command").get<std::string>()),
                     folder_of(*entry), settings);
    } catch (const nlohmann::json::exception& error) {
        throw InputError(file, 0, std::string("is not a compilation database: ") + error.what());
    }
    Flags flags;
    for (const auto& [meaning, value] : settings) {
        const bool is_joined = meaning.size() == 2;
        flags.push_back(std::string(meaning) + (is_joined ? "" : "=") + value);
    }
    return flags;
}

}  // namespace shmemtune
