#include "cli/tune_linkage.h"

#include "evidence/probe/installations.h"
#include "evidence/probe/linked_library.h"
#include "measure/profile/program_place.h"
#include "support/text.h"

namespace shmemtune::tune {
namespace {

/// None if the command computes a variable that steers the loader.
std::optional<Variables> loader_environment(const SpaceRequest& request) {
    Variables environment = request.environment;
    for (const auto& [name, overwrite] : request.program.overwrites()) {
        if (name != "LD_LIBRARY_PATH" && name != "LD_PRELOAD") continue;
        if (overwrite.is_computed) return std::nullopt;
        environment[name] = overwrite.value.value_or("");
    }
    return environment;
}

bool starts_python(const std::string& word, const std::string& file) {
    const std::string_view name = base_name(word);
    if (name.starts_with("python") || name == "torchrun" || name.ends_with(".py")) return true;
    const std::string text = file.empty() ? "" : FileTree().read(file).value_or("");
    return text.starts_with("#!") && (contains(text, "python") || contains(text, "torchrun"));
}

}  // namespace

ProgramLinkage read_linkage(const std::vector<std::string>& command, const SpaceRequest& request) {
    std::vector<std::string> system_folders;
    if (const Node& node = request.nodes.front(); node.probed_live) {
        for (const OtherInstallation& copy : node.software.nvshmem.on_loader_path)
            system_folders.push_back(copy.prefix);
    }
    const auto environment = loader_environment(request);
    ProgramLinkage linkage{.runs_python = request.program.mentions("python") ||
                                          request.program.mentions("python3")};
    // Any word may be the program, behind a launcher, numactl or env.
    for (const std::string& word : command) {
        const std::string file = runnable_file(word, ".", request.environment);
        linkage.runs_python |= starts_python(word, file);
        if (file.empty() || !environment || linkage.nvshmem) continue;
        const auto library = linked_host_library(file, *environment, system_folders);
        const auto installed = library ? installation_at(FileTree(), *library, word) : std::nullopt;
        if (installed) linkage.nvshmem = facts_of(FileTree(), *installed);
    }
    return linkage;
}

}  // namespace shmemtune::tune
