#include "cli/bench_collection.h"

#include <ostream>

#include "cli/flag_values.h"
#include "cli/job_options.h"
#include "cli/package_output.h"
#include "cli/progress_line.h"
#include "cli/rail_planning.h"
#include "evidence/readers/allowed_variables.h"
#include "measure/collect/collector.h"
#include "measure/collect/resume.h"
#include "measure/package/rails.h"
#include "measure/package/store.h"
#include "measure/package/variants.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/folder_lock.h"
#include "support/format.h"
#include "support/output_file.h"
#include "support/shell.h"
#include "support/supervisor.h"
#include "views/package_view.h"

namespace shmemtune {
namespace {

/// They say how the ranks are reached, and not what is measured.
constexpr std::array<std::string_view, 5> resumable_flags{"--launcher", "--hosts", "--node-rank",
                                                          "--master", "--timeout"};

class Collection {
public:
    Collection(BenchSetup setup, Package package, Console& console)
        : setup_(std::move(setup)), package_(std::move(package)), console_(console) {}

    ExitStatus run(const Output& output) && {
        for (const Finding& finding : misspelt_factors(package_.plan))
            console_.err << printable(formatted("warning: {} {}\n", finding.message, finding.fix));
        const Assessment assessment = collect_package();
        if (can_resume(package_))
            console_.err << "To go on: " << printable(resume_command(package_.folder)) << '\n';
        return print_package("bench", package_, assessment, output);
    }

private:
    Assessment collect_package() {
        const InterruptCatcher catcher;
        ProgressLine progress(console_);
        record_build_options();
        save_plan(package_);
        collect(package_, *setup_.launcher, setup_.common().limit,
                {[&](Stage& stage, const StageAssessment& preflight) {
                     prepare(stage, preflight, progress);
                 },
                 [&](const Progress& now) {
                     progress.show(formatted("[{}/{}] {}", now.step, now.steps, now.doing),
                                   now.seconds_left);
                 },
                 [this] { write_derived_files(package_, assess(package_)); }});
        return finish();
    }

    Labels& build_facts(std::size_t variant) {
        Plan& plan = package_.plan;
        return plan.variants.empty() ? plan.build : plan.variants[variant].build;
    }

    void record_build_options() {
        std::vector<std::string> prefixes;
        for (const BenchVariant& variant : setup_.variants) {
            add_once(prefixes, variant.toolchain.prefix);
        }
        for (std::size_t i = 0; i < setup_.variants.size(); ++i) {
            const std::string& prefix = setup_.variants[i].toolchain.prefix;
            const std::string options = prefix.empty() ? "" : build_options_of(prefix);
            if (options.empty() || build_facts(i).contains("options")) continue;
            const std::string name =
                prefixes.size() == 1
                    ? build_options_file
                    : formatted("nvshmem_build_options-{}.h",
                                std::ranges::find(prefixes, prefix) - prefixes.begin() + 1);
            write_file(package_.folder + "/" + name, options);
            build_facts(i)["options"] = name;
        }
    }

    std::string architecture(const StageAssessment& preflight) {
        if (setup_.architecture) return *setup_.architecture;
        if (!preflight.nodes.empty() && !preflight.nodes.front().gpus.empty()) {
            const auto& capability = preflight.nodes.front().gpus.front().compute_capability;
            if (capability.known()) return "sm_" + join(split(*capability, '.'), "");
        }
        throw UserError("the GPUs' architecture is not known; add --arch, such as sm_90");
    }

    void record_build(std::size_t variant, const std::string& target) {
        const Toolchain& toolchain = setup_.variants[variant].toolchain;
        const std::string key(
            base_name(parent_folder(setup_.variants[variant].completion.benchmark)));
        Labels& facts = build_facts(variant);
        if (facts.contains("key") && facts.at("key") != key) {
            throw UserError(
                formatted("the NVSHMEM in {}, nvcc or shmemtune has changed since the break, so "
                          "the launches would not belong together",
                          value_of(facts, "prefix")));
        }
        const auto release = text_after(toolchain.nvcc_version, ", V");
        facts.insert({{"prefix", toolchain.prefix},
                      {"nvshmem", toolchain.nvshmem ? toolchain.nvshmem->text() : "unknown"},
                      {"nvcc", std::string(release ? words(*release, " \n").front() : "unknown")},
                      {"architecture", target},
                      {"key", key}});
    }

    void build(const StageAssessment& preflight, ProgressLine& progress) {
        const std::string target = architecture(preflight);
        BenchmarkBuilds builds;
        for (std::size_t i = 0; i < setup_.variants.size(); ++i) {
            BenchVariant& variant = setup_.variants[i];
            const std::string& program = variant.completion.benchmark =
                cached_benchmark(variant.toolchain, target, console_.environment);
            record_build(i, target);
            if (!FileTree().exists(program)) builds[program] = variant.toolchain;
        }
        if (builds.empty()) return;
        double seconds_left = 50;
        const auto tick = [&] {
            progress.show(builds.size() == 1 ? "building the benchmark, once for this NVSHMEM"
                                             : "building the benchmark, once for each NVSHMEM",
                          seconds_left--);
        };
        tick();
        build_benchmarks(builds, target, console_.environment, tick);
    }

    void prepare(Stage& stage, const StageAssessment& preflight, ProgressLine& progress) {
        BenchVariant& first = setup_.variants.front();
        if (stage.name == rails_stage) {
            Job job{.gpus = std::exchange(first.request.maker.sweep.gpus, {}),
                    .skipped_nics = list_flag(setup_.invocation, "--skip-nics")};
            job.fabric = stated_fabric(setup_.invocation);
            RailPlan plan = plan_rails(preflight, job);
            package_.plan.rails = std::move(plan.rails);
            add_rail_steps(stage, first.request.maker, plan.seats);
        }
        if (first.completion.benchmark.empty() && first.request.uses_own_benchmark())
            build(preflight, progress);
        complete_steps(stage, setup_.completions(), *setup_.launcher);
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

    BenchSetup setup_;
    Package package_;
    Console& console_;
};

Invocation resumed_invocation(const Plan& plan, const Invocation& now) {
    Invocation resumed{plan.request->flags, plan.selection, plan.request->perftest_arguments};
    for (const auto& [flag, values] : now.values) {
        if (includes(resumable_flags, flag)) resumed.values[flag] = values;
    }
    return resumed;
}

/// Ranks inherit the environment, so a setting that was made since the break must not reach them.
Variables settings_as_before(const Plan& plan, Variables environment) {
    const bool in_allocation = environment.contains("SLURM_JOB_ID");
    const auto is_restored = [&](const auto& variable) {
        return is_allowed_variable(variable.first) &&
               !(in_allocation && variable.first == "CUDA_VISIBLE_DEVICES");
    };
    std::erase_if(environment, is_restored);
    std::ranges::copy_if(plan.inherited, std::inserter(environment, environment.end()),
                         is_restored);
    return environment;
}

void require_resumable(const Package& package, const Invocation& invocation) {
    const std::string folder = shell_quote(package.folder);
    const auto is_foreign = [](const auto& entry) {
        return !includes(resumable_flags, entry.first) &&
               !is_one_of(entry.first, {"--resume", "--format", "--output"});
    };
    if (!invocation.operands.empty() || !invocation.program.empty() ||
        std::ranges::any_of(invocation.values, is_foreign)) {
        throw UserError(
            formatted("--resume keeps the package's own tests and flags; only {} can change",
                      join(resumable_flags, ", ")));
    }
    if (package.plan.dry_run) {
        throw UserError(
            formatted("{0} is collected by its run.sh, and cannot be resumed; "
                      "`shmemtune bench --collect {0}` reads what it holds",
                      folder));
    }
    if (!package.plan.request)
        throw UserError(formatted(
            "{} was begun by an earlier shmemtune, which kept too little to resume it", folder));
}

}  // namespace

ExitStatus collect_new_package(BenchSetup setup, Console& console, const Output& output) {
    Package package{"", make_plan(setup)};
    package.folder = create_package_folder(setup.invocation.value("--out"), package.plan.created);
    const Descriptor lock = lock_folder(package.folder);
    return Collection(std::move(setup), std::move(package), console).run(output);
}

ExitStatus resume_package(const Invocation& invocation, Console& console, const Output& output) {
    const std::string folder = package_folder(*invocation.value("--resume"));
    const Descriptor lock = lock_folder(folder);
    Package package = load_package(folder);
    require_resumable(package, invocation);
    if (!can_resume(package)) {
        console.err << "Nothing is left to launch.\n";
        const Assessment assessment = assess(package);
        write_derived_files(package, assessment);
        return print_package("bench", package, assessment, output);
    }
    Console as_before = console;
    as_before.environment = settings_as_before(package.plan, console.environment);
    BenchSetup setup = set_up_bench(resumed_invocation(package.plan, invocation), as_before);
    if (setup.variants.size() != package.plan.variant_count())
        throw InputError(package.folder + "/package.json", 0,
                         "the plan is broken: its flags and its variants disagree");
    for (Stage& stage : package.plan.stages) {
        for (Step& step : stage.steps) {
            if (step.launch.kind == ProgramKind::no_nvshmem)
                step.launch.program.front() = console.self;
        }
    }
    reopen(package, *setup.launcher, setup.common().limit);
    return Collection(std::move(setup), std::move(package), as_before).run(output);
}

}  // namespace shmemtune
