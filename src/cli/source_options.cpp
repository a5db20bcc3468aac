#include "cli/source_options.h"

#include <filesystem>

#include "cli/flag_values.h"
#include "evidence/probe/installations.h"
#include "model/job.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/format.h"
#include "support/parse_number.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

constexpr int oldest_architecture = 50;
constexpr int newest_architecture = 999;

std::optional<int> parse_architecture(std::string_view text) {
    for (const std::string_view prefix : {"sm_", "sm", "compute_"}) {
        if (istarts_with(text, prefix)) text.remove_prefix(prefix.size());
    }
    if (text.ends_with('a') || text.ends_with('f')) text.remove_suffix(1);
    const auto number = parse_count(text);
    return number >= oldest_architecture && number <= newest_architecture ? number : std::nullopt;
}

std::string without_blanks(std::string_view text) {
    return join(words(text), "");
}

void read_prefix(Target& target, const std::string& prefix) {
    const FileTree tree;
    const auto installation = installation_at(tree, std::filesystem::absolute(prefix), "--prefix");
    if (!installation)
        throw UserError(
            formatted("--prefix {}: no NVSHMEM is there; give the folder that holds its lib and "
                      "include folders",
                      prefix));
    const Installation nvshmem = facts_of(tree, *installation);
    target.nvshmem = nvshmem.version.get();
    target.has_cft = nvshmem.cft.get();
}

}  // namespace

OptionGroup source_options() {
    return {
        "CUDA source",
        {{"--kernel", "NAME", "Only this kernel: ring, app::ring or 'ring<float, 4>'"},
         {"--assume", "NAME=N,...", "Values for parameters, or blockDim.x and the like", true},
         {"-p,--compile-commands", "DIR", "Take each file's flags from compile_commands.json"},
         {"--arch", "sm_NN", "The GPU that the code is compiled for; sm_90 is read otherwise"}}};
}

OptionGroup target_options() {
    return {
        "Where it will run",
        {{"--nvshmem-version", "X.Y.Z", "The NVSHMEM that it is built with"},
         {"--prefix", "DIR", "Read the version and build options from this installation"},
         with_choices({"--transport", "NAME", "The remote transport; none if all peers are mapped"},
                      all_names<Transport>())}};
}

Target read_target(const Invocation& invocation) {
    Target target{.architecture = read_architecture(invocation)};
    if (const auto prefix = invocation.value("--prefix")) read_prefix(target, *prefix);
    if (const Fact<Version> version = stated_version(invocation); version.known()) {
        const auto& installed = target.nvshmem;
        if (installed && !(installed->at_least(*version) && version->at_least(*installed))) {
            throw UserError(formatted("--nvshmem-version is {}, but --prefix holds {}",
                                      version->text(), installed->text()));
        }
        if (!installed) target.nvshmem = *version;
    }
    if (const auto transport = enum_flag<Transport>(invocation, "--transport")) {
        target.is_gpu_initiated = is_gpu_initiated(*transport);
        if (transport == Transport::none) target.peers_are_mapped = true;
    }
    return target;
}

Assumptions read_assumptions(const Invocation& invocation) {
    Assumptions assumptions;
    if (!invocation.has("--assume")) return assumptions;
    // Not `list_flag`: a host expression may hold blanks.
    for (const std::string& value : invocation.values.find("--assume")->second) {
        for (const std::string_view item : split(value, ',')) {
            const std::size_t equals = std::min(item.rfind('='), item.size());
            const std::string_view name = trim(item.substr(0, equals));
            const std::string_view digits = trim(item.substr(std::min(equals + 1, item.size())));
            const auto number = parse_whole<std::int64_t>(digits);
            if (name.empty() || !number) {
                throw UserError(formatted(
                    "--assume takes names with whole numbers, such as n=4096, not '{}'", item));
            }
            if (assumptions.emplace(name, *number).first->second != *number)
                throw UserError(formatted("--assume gives {} two values", name));
        }
    }
    return assumptions;
}

std::optional<int> read_architecture(const Invocation& invocation,
                                     const std::vector<std::string>& flags) {
    if (const auto text = invocation.value("--arch")) {
        if (const auto number = parse_architecture(*text)) return number;
        throw UserError(formatted("--arch takes an architecture such as sm_90, not '{}'", *text));
    }
    std::optional<int> newest;
    for (const std::string& flag : flags) {
        if (flag.starts_with("-D") || flag.starts_with("-I")) continue;
        for (const std::string_view word : words(flag, "=,[]\"")) {
            if (word.starts_with("sm_") || word.starts_with("compute_"))
                newest = std::max(newest, parse_architecture(word));
        }
    }
    return newest;
}

SourceRequest source_request(const Invocation& invocation, const std::string& path) {
    SourceRequest request{path};
    if (const auto database = invocation.value("--compile-commands"))
        request.flags = flags_from_database(*database, path);
    request.flags.insert(request.flags.end(), invocation.program.begin(), invocation.program.end());
    request.architecture =
        read_architecture(invocation, request.flags).value_or(request.architecture);
    return request;
}

SourceFile read_source_file(const Invocation& invocation, const std::string& path) {
    return read_source(source_request(invocation, path));
}

bool is_named(const Kernel& kernel, std::string_view name) {
    std::string wanted = without_blanks(name);
    if (!wanted.starts_with("::")) wanted.insert(0, "::");
    const std::string full = "::" + without_blanks(kernel.full_name);
    return full.ends_with(wanted) || full.substr(0, full.find('<')).ends_with(wanted) ||
           name == kernel.name;
}

void refuse_kernel_name(std::string_view name, const std::vector<std::string>& known) {
    if (known.empty())
        throw UserError(formatted("no kernel is named '{}': the source has no kernel", name));
    const std::string_view stem = name.substr(0, name.find('<'));
    std::vector<std::string> names;
    std::vector<std::string> instances;
    for (const std::string& full : known) {
        const std::string plain = full.substr(0, full.find('<'));
        add_once(names, plain);
        if (plain.ends_with(stem) && plain != full) instances.push_back(full);
    }
    std::ranges::stable_partition(names, [&](const auto& one) { return icontains(one, stem); });
    std::vector<std::string_view> unqualified;
    for (const std::string_view one : names) unqualified.push_back(one.substr(one.rfind(':') + 1));
    throw UserError(formatted("no kernel is named '{}'{}; the source has {}", name,
                              instances.empty() ? did_you_mean(stem, unqualified) : "",
                              list_of(instances.empty() ? names : instances)));
}

std::vector<const Kernel*> select_kernels(const Invocation& invocation, const SourceFile& file) {
    const auto name = invocation.value("--kernel");
    std::vector<const Kernel*> selected;
    std::vector<std::string> known;
    for (const Kernel& kernel : file.kernels) {
        if (!name || is_named(kernel, *name)) selected.push_back(&kernel);
        known.push_back(kernel.full_name);
    }
    if (name && selected.empty()) refuse_kernel_name(*name, known);
    return selected;
}

}  // namespace shmemtune
