#include "cli/tune_workload_bench.h"

#include <set>

#include "experiment/workload/batch.h"
#include "experiment/workload/record_store.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/output_file.h"
#include "support/phrases.h"

namespace shmemtune::tune::workload {
namespace {

/// From the lines "0, 9.0" of nvidia-smi, among any others.
std::set<std::string> architectures_in(const std::string& output) {
    std::set<std::string> found;
    for (const std::string_view line : words(output, "\r\n")) {
        const auto parts = split(trim(split(line, ',').back()), '.');
        if (contains(line, ",") && parts.size() == 2 && parse_count(parts[0]) &&
            parse_count(parts[1]))
            found.insert(formatted("sm_{}{}", parts[0], parts[1]));
    }
    return found;
}

std::string task_of(const Batch& batch, std::size_t launch) {
    const std::string candidates = count_of(batch.readings.size() - 1, "candidate");
    return batch.phase == Phase::confirm
               ? formatted("launch {}: confirm, round {}", launch, batch.round + 1)
               : formatted("launch {}: {}, {}", launch, name_of(batch.phase), candidates);
}

}  // namespace

BenchSetup set_up(const Invocation& invocation, const Console& console) {
    Invocation bench{.operands = {"put_bw"}};
    for (const auto& [flag, values] : invocation.values) {
        if (!includes(flags_from_bench, flag) && flag != "--dry-run") continue;
        if (values.size() > 1 && flag != "--hosts")
            throw UserError(formatted("tune --workload takes one {}", flag));
        bench.values[flag] = values;
    }
    return set_up_bench(bench, console);
}

LiveBench::LiveBench(BenchSetup setup, Journal& journal, Console& console)
    : setup_(std::move(setup)),
      journal_(journal),
      console_(console),
      live_(journal, console),
      progress_(console) {}

std::string LiveBench::architecture(Record& record) {
    if (setup_.architecture) return *setup_.architecture;
    const CommandLine query{"nvidia-smi", "--query-gpu=index,compute_cap", "--format=csv"};
    std::string output;
    if (is_one_of(setup_.launcher->name(), {"local", "pair"})) {
        output = console_.runner.run_all({query}, std::chrono::seconds(60)).front().output;
    } else {
        Batch probe{.phase = Phase::probe,
                    .name = formatted("{:03}-probe", record.batches.size() + 1)};
        const LaunchResult result = run_logged(
            {query, ProgramKind::no_nvshmem, {placement().nodes, 1}}, probe, "asking for the GPUs");
        probe.seconds = result.seconds;
        if (result.status != LaunchResult::interrupted) record.batches.push_back(probe);
        save_record(record, journal_);
        output = result.out;
    }
    const std::set<std::string> found = architectures_in(output);
    if (found.size() == 1) return *found.begin();
    throw UserError(formatted(
        "{}; run on a GPU node or inside an allocation, or add --arch, such as sm_90",
        found.empty() ? "nvidia-smi names no GPU" : "the GPUs have several architectures"));
}

std::string LiveBench::build(Record& record) {
    Toolchain toolchain = setup_.variants.front().toolchain;
    const std::string target =
        live_.runner().remember("architecture", [&] { return architecture(record); });
    const std::string whole = cached_benchmark(toolchain, target, console_.environment);
    // The choice is kept, in case `bench` builds the whole one before this run is resumed.
    toolchain.only_operation = live_.runner().remember("built only for", [&] {
        return FileTree().exists(whole) ? "" : benchmark_word(record.request.call);
    });
    std::string program = toolchain.only_operation.empty()
                              ? whole
                              : cached_benchmark(toolchain, target, console_.environment);
    live_.runner().pin("NVSHMEM, nvcc or shmemtune",
                       std::string(base_name(parent_folder(program))));
    if (FileTree().exists(program)) return program;
    const auto start = std::chrono::steady_clock::now();
    const auto tick = [&] { progress_.show("building the benchmark, once for this NVSHMEM"); };
    tick();
    build_benchmarks({{program, toolchain}}, target, console_.environment, tick);
    record.build_seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return program;
}

void LiveBench::prepare(Record& record) {
    program_ = setup_.variants.front().completion.benchmark;
    if (program_.empty()) program_ = build(record);
}

LaunchResult LiveBench::launch(const Request& request, const Batch& batch) {
    const BenchRequest& bench = setup_.common();
    // A candidate that hangs is ended long before its launch would be.
    const auto candidate_limit = std::max<std::int64_t>(10, bench.limit.count() / 5);
    Launch launch{{program_, formatted("limit={}", candidate_limit)},
                  ProgramKind::own_benchmark,
                  placement(),
                  bench.maker.variables};
    if (const std::vector<int>& gpus = bench.maker.sweep.gpus; !gpus.empty()) {
        std::vector<std::string> numbers;
        for (const int gpu : gpus) numbers.push_back(std::to_string(gpu));
        launch.program.push_back("gpus=" + join(numbers, ","));
    }
    std::ranges::move(batch_arguments(request, batch), std::back_inserter(launch.program));
    // The benchmark reads only the variable, and the user's may be in a config file.
    if (batch.adds_policy || !request.own_policy.empty())
        launch.variables[tma_policy] = batch.adds_policy ? tma_enabled : request.own_policy;
    return run_logged(launch, batch, task_of(batch, journal_.launches().size() + 1));
}

LaunchResult LiveBench::run_logged(const Launch& launch, const Batch& batch,
                                   const std::string& task) {
    const std::string path = formatted("{}/{}", journal_.folder(), batch.name);
    write_file(path + ".command", setup_.launcher->script(launch) + "\n");
    const auto tick = [&] { progress_.show(task); };
    tick();
    LaunchResult result = setup_.launcher->run(launch, setup_.common().limit, tick);
    write_file(path + ".stdout", result.out);
    write_file(path + ".stderr", result.err);
    if (result.status != LaunchResult::interrupted) {
        journal_.add({std::string(name_of(batch.phase)), batch.name, live_.runner().sitting(),
                      result.status, result.status == CommandResult::timed_out, result.seconds,
                      batch.name + ".stdout"});
    }
    return result;
}

}  // namespace shmemtune::tune::workload
