#include "cli/bench_options.h"

#include <filesystem>

#include "cli/bench_variables.h"
#include "cli/flag_values.h"
#include "cli/job_options.h"
#include "cli/output.h"
#include "measure/catalogue/own_tests.h"
#include "measure/collect/dry_run.h"
#include "model/job.h"
#include "model/node.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"

namespace shmemtune {
namespace {

constexpr std::size_t most_values = 256;
constexpr int most_nodes = 4096;

std::int64_t parse_size(std::string_view flag, std::string_view text) {
    constexpr std::int64_t largest = std::int64_t{16} << 30;
    const std::string_view unit =
        text.substr(std::min(text.find_first_not_of("0123456789"), text.size()));
    const std::int64_t count = parse_count(text.substr(0, text.size() - unit.size())).value_or(0);
    const std::int64_t size = count * bytes_in_unit(unit).value_or(0);
    if (size < 4 || size > largest || size % 4 != 0) {
        throw UserError(
            formatted("{} takes multiples of 4 bytes up to 16G, such as 4K,1M or 4:32M, not '{}'",
                      flag, text));
    }
    return size;
}

Sweep read_sweep(const Invocation& invocation) {
    Sweep sweep{.sizes = read_sizes(invocation, "--sizes"),
                .gpus = read_gpus(invocation),
                .iterations = count_flag(invocation, "--iterations", 1 << 20),
                .rotate = invocation.has("--rotate"),
                .grid_barrier = invocation.has("--grid-barrier"),
                .force_waits = invocation.has("--force-waits")};
    for (const std::string& scope : list_flag(invocation, "--scopes")) {
        choice_index("--scopes", scope, {"thread", "warp", "block"});
        sweep.scopes.push_back(lower(scope));
    }
    for (const std::string& item : list_flag(invocation, "--ctas")) {
        const std::string ctas = iequals(item, "sm") ? "1sm" : lower(item);
        const int count =
            parse_count(ctas.substr(0, ctas.size() - (ctas.ends_with("sm") ? 2 : 0))).value_or(0);
        if (count < 1 || count > 65535)
            throw UserError(formatted(
                "--ctas takes counts such as 32, or 2sm for two on each SM, not '{}'", item));
        sweep.ctas.push_back(ctas);
    }
    for (const std::string& item : list_flag(invocation, "--threads")) {
        const int threads = sweep.threads.emplace_back(parse_count(item).value_or(0));
        if (threads < 32 || threads > 1024 || threads % 32 != 0)
            throw UserError(
                formatted("--threads takes multiples of 32 up to 1024, not '{}'", item));
    }
    if (std::max({sweep.sizes.size(), sweep.scopes.size(), sweep.ctas.size(),
                  sweep.threads.size()}) > most_values) {
        throw UserError(
            formatted("a list has more than {} values, which is the limit", most_values));
    }
    return sweep;
}

UserError no_such_test(const std::string& name) {
    std::vector<std::string_view> names = perftest_names();
    names.insert(names.end(), {"all", "rails"});
    for (const Suite& suite : suites()) names.push_back(suite.name);
    for (const OwnTest& test : own_tests()) names.push_back(test.name);
    return UserError(formatted("there is no test '{}'{}; `shmemtune bench` lists them", name,
                               did_you_mean(name, names)));
}

void select_runs(BenchRequest& request, const Invocation& invocation,
                 const PerftestRequest& perftests) {
    const Sweep& sweep = request.maker.sweep;
    const auto add = [&](RunSpec run) {
        if (std::ranges::count(request.runs, run.name, &RunSpec::name) == 0)
            request.runs.push_back(std::move(run));
    };
    for (const std::string& name : invocation.operands) {
        if (name == "rails") {
            request.rails = true;
        } else if (name == "all") {
            for (const Suite& suite : suites()) add(*own_run(suite.name, sweep));
        } else if (auto own = own_run(name, sweep); own && words(name).size() == 1) {
            add(std::move(*own));
        } else {
            const auto runs = perftest_runs(name, perftests, sweep);
            if (runs.empty()) throw no_such_test(name);
            std::ranges::for_each(runs, add);
        }
    }
    const auto is_missing = [](const RunSpec& run) { return !run.missing.empty(); };
    if (!request.rails && std::ranges::all_of(request.runs, is_missing)) {
        throw UserError(
            formatted("{} cannot run: {}. Nothing is run in its place; `shmemtune bench sanity` "
                      "needs no perftests",
                      request.runs.front().name, request.runs.front().missing));
    }
    request.launcher.runs_perftests = std::ranges::any_of(request.runs, [&](const RunSpec& run) {
        return run.kind == ProgramKind::perftest && !is_missing(run);
    });
    if (!invocation.program.empty() && !request.launcher.runs_perftests)
        throw UserError("what follows -- goes to NVIDIA's perftests, and none is selected");
}

/// None if no flag speaks of it.
std::optional<Placement> stated_placement(const Invocation& invocation, const Sweep& sweep,
                                          bool is_pair) {
    auto nodes = count_flag(invocation, "--nodes", most_nodes);
    auto local = count_flag(invocation, "--local-pes", max_gpus);
    const auto pes = count_flag(invocation, "--pes", 1 << 15);
    if (!local && !sweep.gpus.empty()) local = static_cast<int>(sweep.gpus.size());
    if (!nodes && !local && !pes) return std::nullopt;
    if (!nodes) nodes = pes && local ? *pes / *local : is_pair || (!pes && local == 1) ? 2 : 1;
    if (!local) local = pes ? *pes / std::max(1, *nodes) : *nodes == 1 ? 2 : 1;
    const Placement placement{*nodes, *local};
    if (placement.pes() < 2 || pes.value_or(placement.pes()) != placement.pes() ||
        (!sweep.gpus.empty() && std::ssize(sweep.gpus) != *local)) {
        throw UserError(
            "--pes must be at least 2, and --nodes times --local-pes; --gpus has one entry for "
            "each local PE");
    }
    return placement;
}

void choose_placements(BenchRequest& request, const Invocation& invocation,
                       const Variables& environment) {
    LauncherRequest& launcher = request.launcher;
    const bool is_pair = launcher.node_rank.has_value();
    const bool holds_two =
        is_pair || launcher.hosts.size() > 1 ||
        parse_count(value_of(environment, "SLURM_JOB_NUM_NODES")).value_or(1) > 1;
    const auto stated = request.runs.empty()
                            ? std::nullopt
                            : stated_placement(invocation, request.maker.sweep, is_pair);
    if (stated) {
        request.placements = {*stated};
    } else if (!request.runs.empty()) {
        if (!is_pair) request.placements.push_back({1, 2});
        if (holds_two) request.placements.push_back({2, 1});
        if (!holds_two)
            request.unavailable.emplace_back(
                "two-node: unavailable, since no second node is allocated or named with --hosts.");
    }
    launcher.nodes_needed = request.rails ? 2 : 1;
    for (const Placement& placement : request.placements)
        launcher.nodes_needed = std::max(launcher.nodes_needed, placement.nodes);
    const bool states_size = invocation.has("--pes") || invocation.has("--local-pes");
    for (const RunSpec& run : request.runs) {
        if (run.needs == RunSpec::Needs::stated_pes && run.missing.empty() && !states_size) {
            throw UserError(
                formatted("{} depends on the job's shape, so state it: add --pes N, and --nodes N "
                          "beyond one node",
                          run.name));
        }
        if (run.needs == RunSpec::Needs::pairs && stated && stated->pes() % 2 != 0)
            throw UserError(
                formatted("{} runs in pairs, so it needs an even number of PEs", run.name));
    }
}

LauncherRequest read_launcher(const Invocation& invocation) {
    LauncherRequest request{invocation.value("--launcher").value_or(""),
                            list_flag(invocation, "--hosts")};
    if (const auto rank = invocation.value("--node-rank"))
        request.node_rank = static_cast<int>(choice_index("--node-rank", *rank, {"0", "1"}));
    request.master = invocation.value("--master").value_or("");
    request.dry_run = invocation.has("--dry-run");
    return request;
}

}  // namespace

std::vector<OptionGroup> bench_options() {
    return {
        {"What to sweep",
         {{"--sizes", "LIST", "Message sizes: 4K,1M, or 4:32M to double from one to the other",
           true},
          with_choices({"--scopes", "LIST", "Who makes each call", true},
                       {"thread", "warp", "block"}),
          {"--ctas", "LIST", "Counts, or 2sm for two on each SM", true},
          {"--threads", "LIST", "Threads in each CTA", true},
          {"--iterations", "N", "In each repetition; else enough for about 1.5 ms"},
          {"--rotate", "", "Take each iteration's source from past the cache"},
          {"--grid-barrier", "", "Add the barrier that NVIDIA's bandwidth tests have"},
          {"--force-waits", "", "Run device waits on a shared GPU, to check their data"}}},
        {"Where",
         {{"--nodes", "N", "Else one node, and also two if you hold two"},
          {"--pes", "N", "PEs in the whole job; 2 by default"},
          {"--local-pes", "N", "PEs on each node"},
          {"--gpus", "LIST", "The CUDA device of each local PE"},
          with_choices(
              {"--launcher", "NAME", "local, srun, hydra, nvshmrun, mpirun, or your own command"},
              {"local", "srun", "hydra", "nvshmrun", "mpirun"}),
          {"--hosts", "LIST", "The nodes, for an MPI launcher", true},
          with_choices({"--node-rank", "0|1", "Pair with a second container that has no launcher"},
                       {"0", "1"}),
          {"--master", "HOST[:PORT]", "Where node 0 of the pair listens"},
          {"--timeout", "SECONDS", "The limit of each launch; 300 by default"}}},
        {"With what",
         {{"--prefix", "DIR", "The NVSHMEM to build against; repeat it to compare several", true},
          {"--arch", "sm_NN", "Else that of the nodes' GPUs"},
          {"--program", "FILE", "A benchmark that is already built; one for each --prefix", true},
          with_choices(
              {"--transport", "NAME", "Select it for every launch, and stop if another starts"},
              all_names<Transport>()),
          with_choices(
              {"--fabric", "NAME", "For libfabric's provider, and the link layer of rails"},
              all_names<Fabric>()),
          {"--skip-nics", "LIST", "Ports that rails leaves out", true},
          {"--root", "DIR", "Read each node's sysfs and procfs under this folder"},
          {"--perftests", "DIR", "NVIDIA's; else bin/perftest under the prefix", true},
          {"--variant", "N|all", "The line of a perftest's .args"}}},
        {"Variants",
         {{"--env", "NAME=V1,V2", "Set it to each in turn; `unset` is none, and \\, is a comma",
           true},
          {"--rounds", "N", "The launches of each variant and test; 10 by default"},
          {"--seed", "N", "Repeat an order of launches"}}},
        {"The package",
         {{"--out", "DIR", "A new or empty folder; else one is made here, or inside it"},
          {"--dry-run", "", "Run nothing, and write a script for someone else to run"},
          {"--resume", "DIR", "Go on with a collection that was interrupted"},
          {"--collect", "DIR", "Finish a package from the raw output that it holds"}}},
        output_options()};
}

std::vector<std::int64_t> read_sizes(const Invocation& invocation, std::string_view flag) {
    std::vector<std::int64_t> sizes;
    for (const std::string& item : list_flag(invocation, flag)) {
        const auto ends = split(item, contains(item, ":") ? ':' : '-');
        const std::int64_t last = parse_size(flag, ends.back());
        if (ends.size() > 2 || parse_size(flag, ends.front()) > last)
            throw UserError(formatted("{} {} is no range from small to large", flag, item));
        for (std::int64_t size = parse_size(flag, ends.front()); size <= last; size *= 2)
            sizes.push_back(size);
    }
    std::ranges::sort(sizes);
    sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
    return sizes;
}

bool BenchRequest::uses_own_benchmark() const {
    return rails || std::ranges::count(runs, ProgramKind::own_benchmark, &RunSpec::kind) > 0;
}

BenchRequest read_bench_request(const Invocation& invocation, const Exports& changes,
                                const Console& console) {
    BenchRequest request{
        .launcher = read_launcher(invocation),
        .maker = {.sweep = read_sweep(invocation)},
        .limit = std::chrono::seconds(seconds_flag(invocation, "--timeout", 86400).value_or(300))};
    const PerftestRequest perftests{
        perftest_root(invocation.value("--perftests"), invocation.value("--prefix"),
                      console.environment),
        invocation.value("--variant").value_or(""), invocation.program};
    if (!is_one_of(perftests.variant, {"", "all"}) && !parse_count(perftests.variant))
        throw UserError(
            formatted("--variant takes a line's number, or all, not '{}'", perftests.variant));
    select_runs(request, invocation, perftests);
    if (request.rails && request.launcher.dry_run)
        throw UserError(
            "rails are planned from what the two nodes report, so they have no --dry-run");
    choose_placements(request, invocation, console.environment);
    set_rank_variables(request, invocation, changes, console);
    request.maker.perftest_probe = perftest_probe(perftests);
    CommandLine& report = request.maker.report_command = {
        request.launcher.dry_run ? dry_run_shmemtune : console.self, "rank-report"};
    if (const auto root = invocation.value("--root"))
        report.insert(report.end(), {"--root", std::filesystem::absolute(*root)});
    if (const auto gpus = invocation.value("--gpus"))
        report.insert(report.end(), {"--gpus", *gpus});
    return request;
}

}  // namespace shmemtune
