#include <ctime>
#include <filesystem>
#include <ostream>

#include "cli/bench_options.h"
#include "cli/flag_values.h"
#include "cli/job_options.h"
#include "cli/package_output.h"
#include "cli/progress_line.h"
#include "cli/rail_planning.h"
#include "cli/source_options.h"
#include "measure/build/benchmark_build.h"
#include "measure/collect/collector.h"
#include "measure/collect/dry_run.h"
#include "measure/package/rails.h"
#include "measure/package/store.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/output_file.h"
#include "support/shell.h"
#include "support/supervisor.h"
#include "views/menu.h"

namespace shmemtune {
namespace {

namespace fs = std::filesystem;

constexpr auto build_options_file = "nvshmem_build_options.h";

std::string utc_now() {
    const std::time_t now = std::time(nullptr);
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", std::gmtime(&now));
    return text.data();
}

/// As nvcc spells it. The "a" of sm_90a is kept, since it changes what is built.
std::optional<std::string> stated_architecture(const Invocation& invocation) {
    const std::optional<int> number = read_architecture(invocation);
    if (!number) return std::nullopt;
    const char last = invocation.value("--arch")->back();
    return formatted("sm_{}{}", *number, is_digit(last) ? "" : std::string(1, last));
}

Plan make_plan(const BenchRequest& request, const Invocation& invocation, const Launcher& launcher,
               const std::string& benchmark) {
    Plan plan{utc_now(),         invocation.operands, launcher.name(), request.launcher.dry_run,
              request.inherited, request.transport};
    plan.unavailable = request.unavailable;
    for (const Placement& placement : request.placements)
        plan.stages.push_back(request.maker.stage_for(placement, request.runs));
    if (request.rails) plan.stages.push_back(request.maker.rails_stage_start());
    for (Stage& stage : plan.stages) complete_steps(stage, benchmark, launcher);
    return plan;
}

ExitStatus write_script(const BenchRequest& request, const Invocation& invocation, Console& console,
                        const Output& output) {
    const auto architecture = stated_architecture(invocation);
    const auto launcher = choose_launcher(request.launcher, console.environment, console.runner);
    Plan plan = make_plan(request, invocation, *launcher,
                          invocation.has("--program")
                              ? fs::absolute(*invocation.value("--program")).string()
                              : dry_run_benchmark);
    if (architecture) plan.build["architecture"] = *architecture;
    if (const auto prefix = invocation.value("--prefix"))
        plan.build["prefix"] = fs::absolute(*prefix);
    const Package package{create_package_folder(invocation.value("--out"), plan.created), plan};
    save_plan(package);
    write_dry_run(package, console.self, request.limit);
    const std::string folder = shell_quote(package.folder);
    output.print(
        [&] {
            Document document;
            document.paragraph(
                "Nothing was run. Copy this folder to the cluster, and have its script run on a "
                "GPU node or inside an allocation:");
            document.code("sh", {formatted("sh {}/run.sh", folder)});
            document.paragraph(
                formatted("The script ends by finishing the package. When the folder comes back, "
                          "`shmemtune report {0}` prints it, "
                          "and `shmemtune bench --collect {0}` finishes one that was cut short.",
                          folder));
            return document;
        },
        [&] {
            Json json = json_document("bench");
            json.update({{"package", package.folder},
                         {"script", package.folder + "/run.sh"},
                         {"findings", Json::array()}});
            return json;
        });
    return ExitStatus::answered;
}

/// One live collection, from the checks before it to its report.
class Bench {
public:
    Bench(BenchRequest request, const Invocation& invocation, Console& console)
        : request_(std::move(request)),
          invocation_(invocation),
          console_(console),
          progress_(console),
          architecture_(stated_architecture(invocation)) {}

    /// What can be known to be missing is reported before a folder is made.
    ExitStatus run(const Output& output) && {
        find_tools();
        launcher_ = choose_launcher(request_.launcher, console_.environment, console_.runner);
        const Assessment assessment = collect_package();
        return print_package("bench", package_, assessment, output);
    }

private:
    Assessment collect_package() {
        const InterruptCatcher catcher;
        package_.plan = make_plan(request_, invocation_, *launcher_, benchmark_);
        package_.folder = create_package_folder(invocation_.value("--out"), package_.plan.created);
        record_build_options();
        save_plan(package_);
        collect(
            package_, *launcher_, request_.limit,
            {[this](Stage& stage, const StageAssessment& preflight) { prepare(stage, preflight); },
             [this](const Progress& now) {
                 progress_.show(formatted("[{}/{}] {}", now.step, now.steps, now.doing),
                                now.seconds_left);
             },
             [this] { write_derived_files(package_, assess(package_)); }});
        return finish();
    }

    void find_tools() {
        if (const auto program = invocation_.value("--program")) {
            benchmark_ = fs::absolute(*program);
            if (!FileTree().exists(benchmark_))
                throw UserError(formatted("--program {}: there is no such file", *program));
        } else if (request_.uses_own_benchmark()) {
            toolchain_ =
                find_nvshmem(invocation_.value("--prefix"), console_.environment, console_.runner);
            find_nvcc(toolchain_, console_.environment, console_.runner);
        }
        if (const auto prefix = invocation_.value("--prefix"); prefix && toolchain_.prefix.empty())
            toolchain_.prefix = fs::absolute(*prefix);
        if (!toolchain_.prefix.empty())
            request_.maker.report_command.insert(request_.maker.report_command.end(),
                                                 {"--prefix", toolchain_.prefix});
    }

    void record_build_options() {
        const std::string options =
            toolchain_.prefix.empty() ? "" : build_options_of(toolchain_.prefix);
        if (options.empty()) return;
        write_file(package_.folder + "/" + build_options_file, options);
        package_.plan.build["options"] = build_options_file;
    }

    void build(const StageAssessment& preflight) {
        if (!architecture_ && !preflight.nodes.empty() && !preflight.nodes.front().gpus.empty()) {
            const auto& capability = preflight.nodes.front().gpus.front().compute_capability;
            if (capability.known()) architecture_ = "sm_" + join(split(*capability, '.'), "");
        }
        if (!architecture_)
            throw UserError("the GPUs' architecture is not known; add --arch, such as sm_90");
        benchmark_ = cached_benchmark(toolchain_, *architecture_, console_.environment);
        const auto release = text_after(toolchain_.nvcc_version, ", V");
        package_.plan.build.insert(
            {{"prefix", toolchain_.prefix},
             {"nvshmem", toolchain_.nvshmem ? toolchain_.nvshmem->text() : "unknown"},
             {"nvcc", std::string(release ? words(*release, " \n").front() : "unknown")},
             {"architecture", *architecture_},
             {"key", std::string(base_name(parent_folder(benchmark_)))}});
        if (FileTree().exists(benchmark_)) return;
        double seconds_left = 50;
        const auto tick = [&] {
            progress_.show("building the benchmark, once for this NVSHMEM", seconds_left--);
        };
        tick();
        build_benchmark(benchmark_, toolchain_, *architecture_, console_.environment, tick);
    }

    void prepare(Stage& stage, const StageAssessment& preflight) {
        if (stage.name == rails_stage) {
            Job job{.gpus = std::exchange(request_.maker.sweep.gpus, {}),
                    .skipped_nics = list_flag(invocation_, "--skip-nics")};
            job.fabric = stated_fabric(invocation_);
            RailPlan plan = plan_rails(preflight, job);
            package_.plan.rails = std::move(plan.rails);
            add_rail_steps(stage, request_.maker, plan.seats);
        }
        if (benchmark_.empty() && request_.uses_own_benchmark()) build(preflight);
        complete_steps(stage, benchmark_, *launcher_);
    }

    /// With a full disk the results are still printed, from memory.
    Assessment finish() {
        try {
            save_plan(package_);
            Assessment assessment = assess(package_);
            write_derived_files(package_, assessment);
            return assessment;
        } catch (const UserError& error) {
            if (package_.plan.stopped.empty()) package_.plan.stopped = error.what();
            package_.plan.stopped += formatted(
                ". This report is from memory; with room on the disk, `shmemtune bench --collect "
                "{}` finishes the package from the runs that it holds",
                shell_quote(package_.folder));
            return assess(package_);
        }
    }

    BenchRequest request_;
    const Invocation& invocation_;
    Console& console_;
    ProgressLine progress_;
    std::optional<std::string> architecture_;
    Toolchain toolchain_;
    std::string benchmark_;
    std::unique_ptr<Launcher> launcher_;
    Package package_;
};

ExitStatus run_bench(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    if (const auto folder = invocation.value("--collect")) {
        if (!invocation.operands.empty())
            throw UserError("--collect runs nothing, so it takes no test");
        Package package = load_package(*folder);
        if (FileTree().exists(fs::absolute(package.folder + "/" + build_options_file)))
            package.plan.build["options"] = build_options_file;
        const Assessment assessment = assess(package);
        write_derived_files(package, assessment);
        return print_package("bench", package, assessment, output);
    }
    if (invocation.operands.empty()) {
        output.print(bench_menu_document, bench_menu_json);
        return ExitStatus::answered;
    }
    BenchRequest request = read_bench_request(invocation, console);
    if (request.launcher.dry_run) return write_script(request, invocation, console, output);
    return Bench(std::move(request), invocation, console).run(output);
}

}  // namespace

Command bench_command() {
    return {.name = "bench",
            .summary = "Collect a baseline package from real NVSHMEM",
            .notes =
                "With no TEST it lists them, and runs nothing. What follows -- goes to NVIDIA's "
                "perftests.\n"
                "Exit status: 0 collected, 1 a run failed or did not end, 2 bad usage or a missing "
                "tool.",
            .groups = bench_options(),
            .run = run_bench,
            .takes_program = true,
            .operands = {"TEST", "", "Suites or tests, such as sanity"}};
}

}  // namespace shmemtune
