#include "measure/catalogue/perftests.h"

#include <array>
#include <filesystem>

#include "support/add_once.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using Lines = std::vector<std::string>;

struct Family {
    std::string_view folder;
    std::string_view tests;
};

constexpr std::array<Family, 6> families{{
    {"device/pt-to-pt",
     "shmem_put_bw shmem_put_latency shmem_get_bw shmem_get_latency shmem_p_bw shmem_p_latency "
     "shmem_p_ping_pong_latency shmem_g_bw shmem_g_latency shmem_st_bw shmem_atomic_bw "
     "shmem_atomic_latency shmem_atomic_ping_pong_latency shmem_put_atomic_ping_pong_latency "
     "shmem_put_ping_pong_latency shmem_put_signal_ping_pong_latency "
     "shmem_signal_ping_pong_latency shmem_flush_bench shmem_put_tma_bw"},
    {"device/coll",
     "barrier_latency sync_latency bcast_latency fcollect_latency alltoall_latency "
     "reduction_latency reducescatter_latency"},
    {"device/tile", "tile_allgather_latency tile_allreduce_latency"},
    {"host/pt-to-pt", "bw latency stream_latency"},
    {"host/coll",
     "barrier_on_stream barrier_all_on_stream sync_on_stream sync_all_on_stream alltoall_on_stream "
     "broadcast_on_stream fcollect_on_stream reduction_on_stream reducescatter_on_stream"},
    {"host/init", "malloc"},
}};

constexpr std::string_view default_preset = "perftest-default";
constexpr std::array<std::string_view, 7> presets{
    default_preset,           "perftest-ib",          "perftest-p2p-nvlink", "perftest-p2p-pcie",
    "perftest-p2p-cudagraph", "perftest-mmap-sanity", "perftest-mmap-full"};

/// "device/coll/sync_latency". A test that is newer than the catalogue is known by being there.
std::optional<std::string> path_of(std::string_view name, const std::string& root) {
    for (const Family& family : families) {
        const std::string path = formatted("{}/{}", family.folder, base_name(name));
        if (name != base_name(name) && trim(name, "/") != path) continue;
        const bool installed = !root.empty() && !base_name(name).starts_with('.') &&
                               FileTree().read(root + "/" + path);
        if (installed || includes(words(family.tests), base_name(name))) return path;
    }
    return std::nullopt;
}

std::optional<Lines> read_lines(const std::string& root, const std::string& file) {
    for (const char* folder : {"/../../share/src/perftest/", "/"}) {
        const auto text = root.empty() ? std::nullopt : FileTree().read(root + folder + file);
        if (!text) continue;
        Lines lines;
        for (const std::string_view line : words(*text, "\r\n")) {
            if (!trim(line).empty() && !trim(line).starts_with('#')) lines.emplace_back(trim(line));
        }
        return lines;
    }
    return std::nullopt;
}

/// The numbers of the lines to run, from 0.
std::vector<std::size_t> choose_variants(const std::string& path, const Lines& lines,
                                         const std::string& variant, std::string_view preset) {
    if (const auto number = parse_count(variant)) {
        if (*number >= 1 && *number <= std::ssize(lines))
            return {static_cast<std::size_t>(*number - 1)};
        throw UserError(formatted("--variant {}: {} has only {}", variant, path, lines.size()));
    }
    std::vector<std::size_t> usual;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const bool suits = !contains(lines[i], "--bidir") &&
                           contains(lines[i], "--cudagraph") == contains(preset, "cudagraph");
        if (suits || variant == "all") usual.push_back(i);
    }
    if (usual.empty()) return {0};
    if (usual.size() == 1 || variant == "all" || !preset.empty()) return usual;
    Lines choices;
    for (const std::size_t i : usual) choices.push_back(formatted("{} for '{}'", i + 1, lines[i]));
    throw UserError(formatted("{} has several variants; add --variant all, or {}", base_name(path),
                              join(choices, ", ")));
}

void add_sweep(CommandLine& arguments, const Sweep& sweep) {
    if (sweep.scopes.size() > 1 || sweep.ctas.size() > 1 || sweep.threads.size() > 1 ||
        (!sweep.ctas.empty() && !parse_count(sweep.ctas[0]))) {
        throw UserError(
            "NVIDIA's perftests take one plain value each for --scopes, --ctas and --threads");
    }
    if (sweep.rotate || sweep.grid_barrier || !sweep.gpus.empty()) {
        throw UserError(
            "NVIDIA's perftests have no --rotate, --grid-barrier or --gpus; CUDA_VISIBLE_DEVICES "
            "chooses their GPUs");
    }
    const auto add = [&](const char* flag, const auto& value) {
        arguments.insert(arguments.end(), {flag, formatted("{}", value)});
    };
    if (!sweep.sizes.empty()) {
        add("-b", std::ranges::min(sweep.sizes));
        add("-e", std::ranges::max(sweep.sizes));
    }
    if (!sweep.scopes.empty()) add("-s", sweep.scopes[0]);
    if (!sweep.ctas.empty()) add("-c", sweep.ctas[0]);
    if (!sweep.threads.empty()) add("-t", sweep.threads[0]);
    if (sweep.iterations) add("-n", *sweep.iterations);
}

RunSpec bare_run(const std::string& path, const std::string& root) {
    RunSpec run{std::string(base_name(path)), ProgramKind::perftest, root + "/" + path};
    run.needs = contains(path, "pt-to-pt") ? RunSpec::Needs::two_pes : RunSpec::Needs::stated_pes;
    if (root.empty()) {
        run.missing =
            "no folder of perftests is known, and pip's wheels have none; name one with "
            "--perftests";
    } else if (!FileTree().exists(run.program)) {
        run.missing = run.program + " is not installed";
    }
    return run;
}

/// An unknown flag silently ends a perftest's parsing, so it is given only to one that has it.
/// Some builds of shmem_put_bw take it and print only the last repetition.
void arrange_repetitions(RunSpec& run) {
    const bool asked = includes(run.arguments, "--repetitions") || includes(run.arguments, "-r");
    const bool repeats = run.name != "shmem_put_bw" && run.missing.empty() &&
                         !FileTree().find_in_file(run.program, "--repetitions", 1).empty();
    if (repeats && !asked)
        run.arguments.insert(run.arguments.end(), {"--repetitions", std::to_string(repetitions)});
    run.processes = repeats ? 1 : repetitions;
}

std::vector<RunSpec> runs_of(const std::string& path, const PerftestRequest& request,
                             const Sweep& sweep, std::string_view preset) {
    Lines lines = read_lines(request.root, path + ".args").value_or(Lines());
    if (lines.empty()) lines.emplace_back();
    const auto variants = choose_variants(path, lines, request.variant, preset);
    std::vector<RunSpec> runs;
    for (const std::size_t variant : variants) {
        RunSpec& run = runs.emplace_back(bare_run(path, request.root));
        for (const std::string_view word : words(lines[variant])) run.arguments.emplace_back(word);
        // These lines date from when the operation was a bare argument, which is now ignored.
        if (contains(path, "atomic") && run.arguments.size() == 1 &&
            !run.arguments[0].starts_with('-'))
            run.arguments.insert(run.arguments.begin(), "-a");
        for (const std::string flag : {"cudagraph", "mmap"}) {
            if (contains(preset, flag)) add_once(run.arguments, "--" + flag);
        }
        add_sweep(run.arguments, sweep);
        std::ranges::copy(request.extra_arguments, std::back_inserter(run.arguments));
        arrange_repetitions(run);
        if (variants.size() > 1) run.name += formatted("-variant{}", variant + 1);
        if (!preset.empty() && preset != default_preset)
            run.name = formatted("{}-{}", preset.substr(9), run.name);
    }
    return runs;
}

}  // namespace

std::string perftest_root(const std::optional<std::string>& folder,
                          const std::optional<std::string>& prefix, const Variables& environment) {
    if (folder) return std::filesystem::absolute(*folder);
    for (const std::string& home : {prefix.value_or(""), value_of(environment, "NVSHMEM_PREFIX"),
                                    value_of(environment, "NVSHMEM_HOME")}) {
        if (!home.empty()) return std::filesystem::absolute(home + "/bin/perftest");
    }
    return "";
}

std::vector<std::string_view> perftest_names() {
    std::vector<std::string_view> names;
    for (const Family& family : families)
        std::ranges::copy(words(family.tests), std::back_inserter(names));
    names.insert(names.end(), presets.begin(), presets.end());
    return names;
}

std::vector<RunSpec> perftest_runs(std::string_view name, const PerftestRequest& request,
                                   const Sweep& sweep) {
    if (name.ends_with(".list")) name.remove_suffix(5);
    if (!includes(presets, name)) {
        const auto path = path_of(name, request.root);
        return path ? runs_of(*path, request, sweep, "") : std::vector<RunSpec>();
    }
    const auto members =
        name == default_preset
            ? Lines{"shmem_put_bw", "shmem_put_latency", "shmem_get_bw", "shmem_get_latency"}
            : read_lines(request.root, formatted("{}.list", name));
    if (!members || members->empty()) {
        return {{.name = std::string(name),
                 .kind = ProgramKind::perftest,
                 .needs = RunSpec::Needs::any_pes,
                 .missing = formatted("{}.list is not installed beside the perftests", name)}};
    }
    std::vector<RunSpec> runs;
    for (const std::string& member : *members) {
        const std::string path =
            path_of(member, request.root).value_or(std::string(trim(member, "/")));
        std::ranges::move(runs_of(path, request, sweep, name), std::back_inserter(runs));
    }
    return runs;
}

RunSpec perftest_probe(const PerftestRequest& request) {
    RunSpec run = bare_run("device/pt-to-pt/shmem_put_latency", request.root);
    run.arguments = {"-b", "4", "-e", "4", "-n", "1", "-w", "1", "-t", "1", "-s", "thread"};
    return run;
}

}  // namespace shmemtune
