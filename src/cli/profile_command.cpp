#include <filesystem>
#include <ostream>

#include "cli/flag_values.h"
#include "cli/profile_inputs.h"
#include "cli/progress_line.h"
#include "experiment/paired/shell_runner.h"
#include "experiment/profile/profile_loop.h"
#include "measure/profile/program_place.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/shell.h"
#include "views/moves_view.h"
#include "views/profile_view.h"

namespace shmemtune {
namespace {

OptionGroup profile_run_options() {
    return {"Running a program",
            {{"--rank", "N", "The rank to profile under a launcher; 0 by default"},
             {"--skip", "N", "Pass over the first N kernel launches"},
             {"--max-launches", "N", "The most kernel launches to profile; 200 by default"},
             with_choices(
                 {"--replay", "MODE", "application (the default), or kernel if none communicates"},
                 {"application", "kernel"}),
             with_choices(
                 {"--clock-control", "HOW", "none (the default), or base to lock the GPU's clocks"},
                 {"none", "base"}),
             with_choices({"--cache-control", "HOW",
                           "none (the default), or all to flush before each kernel"},
                          {"none", "all"}),
             {"--timeout", "SECONDS", "The limit of each run; 300 by default"},
             {"--out", "DIR", "Store the run here; else in a new folder in this one"},
             {"--dry-run", "", "Print the commands, and run nothing"}}};
}

std::string chosen_word(const Invocation& invocation, std::string_view flag,
                        const std::vector<std::string_view>& choices) {
    const auto value = invocation.value(flag);
    return std::string(choices[value ? choice_index(flag, *value, choices) : 0]);
}

void refuse_to_be_a_rank(const Variables& environment) {
    for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
        if (parse_count(value_of(environment, variable)).value_or(0) == 0) continue;
        throw UserError(
            formatted("{} says that this is one rank of a job; put the launcher last, as "
                      "in `shmemtune profile -- mpirun -np 2 ./app`",
                      variable));
    }
}

ProfileRun read_profile_run(const Invocation& invocation, const Variables& environment) {
    ProfileEvidence stated;
    state_profile_facts(invocation, stated);
    ProfileRun run{.command = shell_command(invocation.program),
                   .folder = std::filesystem::current_path(),
                   .waits = stated.waits,
                   .top = stated.top,
                   .timeout_seconds = seconds_flag(invocation, "--timeout").value_or(300)};
    for (const auto& [name, value] : environment) {
        if (name.starts_with("NVSHMEM_")) run.settings[name] = value;
    }
    CounterRequest& request = run.request;
    request.kernels = stated.kernels;
    request.most_launches = count_flag(invocation, "--max-launches", 100'000).value_or(200);
    request.skipped_launches = whole_flag(invocation, "--skip").value_or(0);
    request.rank = whole_flag(invocation, "--rank").value_or(0);
    request.clock_control = chosen_word(invocation, "--clock-control", {"none", "base"});
    request.cache_control = chosen_word(invocation, "--cache-control", {"none", "all"});
    request.replays_kernels =
        chosen_word(invocation, "--replay", {"application", "kernel"}) == "kernel";

    const ProgramPlaces found = find_program_places(run.command, run.folder, environment);
    if (request.rank > 0 && !found.starts_others)
        throw UserError("--rank needs a launcher, such as mpirun, after `--`");
    if (found.ranks && request.rank >= *found.ranks) {
        throw UserError(formatted("--rank {}: the launcher starts {}, numbered from 0",
                                  request.rank, count_of(*found.ranks, "rank")));
    }
    if (found.rank_variables.empty() && found.file.empty() && !invocation.has("--dry-run")) {
        throw UserError(
            formatted("{} is not a program; give its path, as in ./app, and each "
                      "argument as a word of its own",
                      invocation.program.front()));
    }
    run.uses_nvshmem =
        stated.uses_nvshmem ||
        (!found.file.empty() && !FileTree().find_in_file(found.file, "libnvshmem_host", 1).empty());
    return run;
}

ExitStatus print_dry_run(const Invocation& invocation, const ProfileRun& run, const Output& output,
                         const Variables& environment) {
    ProfileEvidence stated;
    state_profile_facts(invocation, stated);
    const auto commands = planned_commands(
        std::filesystem::absolute(invocation.value("--out").value_or("DIR")), run,
        moves::gpu_limits(stated.gpu_name, stated.architecture).architecture, environment);
    const auto document = [&] {
        Document plan;
        plan.paragraph(
            formatted("{} of the program. The first times its kernels, and picks those "
                      "that the others count. A group of counters that does not fit one "
                      "pass on this GPU takes more runs.",
                      count_of(commands.size(), "run")));
        plan.code("sh", commands);
        return plan;
    };
    output.print(document, [&] {
        Json json = json_document("profile");
        json["commands"] = commands;
        json["findings"] = Json::array();
        return json;
    });
    return ExitStatus::answered;
}

ExitStatus finish_profile(const std::string& folder, ProfileRun run, const Invocation& invocation,
                          const Output& output, Console& console) {
    const std::string shown = std::filesystem::proximate(folder);
    const std::string path = shown.starts_with("..") || shown.starts_with('-') ? folder : shown;
    if (!run.is_complete) {
        const InterruptCatcher interrupt;
        ProgressLine progress(console);
        ShellArmRunner runner(folder, [&](const std::string& task) { progress.show(task); });
        try {
            continue_profile(runner, folder, run, console.environment);
        } catch (const UserError&) {
            if (!interrupt.caught()) throw;
            throw UserError("interrupted; to go on:\n  shmemtune profile --resume " +
                            shell_quote(path));
        }
    }
    ProfileEvidence evidence = evidence_of_run(path);
    state_profile_facts(invocation, evidence);
    return print_profile("profile", std::move(evidence), output);
}

ExitStatus start_profile(const Invocation& invocation, const Output& output, Console& console) {
    refuse_to_be_a_rank(console.environment);
    ProfileRun run = read_profile_run(invocation, console.environment);
    const std::string ncu = find_ncu(invocation, console.environment);
    if (!ncu.empty()) run.request.ncu = ncu;
    if (invocation.has("--dry-run"))
        return print_dry_run(invocation, run, output, console.environment);
    if (ncu.empty()) {
        throw UserError(
            "Nsight Compute's `ncu` is not found. It comes with the CUDA toolkit: load "
            "your site's CUDA module, set CUDA_HOME, or name it with --ncu");
    }
    if (const auto out = invocation.value("--out"); out && is_profile_run(*out)) {
        throw UserError(
            formatted("{} holds a run; name another --out, or go on with it:\n  shmemtune profile "
                      "--resume {}",
                      *out, shell_quote(*out)));
    }
    // Not under TMPDIR, which the profiled rank's node may not share.
    const std::string folder = create_run_folder(invocation.value("--out"), {{"TMPDIR", "."}});
    return finish_profile(folder, std::move(run), invocation, output, console);
}

ExitStatus resume_profile(const Invocation& invocation, const Output& output, Console& console) {
    const std::string path = *invocation.value("--resume");
    ProfileRun run = load_profile_run(path);
    run.timeout_seconds = seconds_flag(invocation, "--timeout").value_or(run.timeout_seconds);
    if (invocation.has("--ncu")) run.request.ncu = find_ncu(invocation, console.environment);
    const std::string folder = std::filesystem::canonical(profile_folder(path));
    return finish_profile(folder, std::move(run), invocation, output, console);
}

void check_profile_mode(const Invocation& invocation) {
    const bool runs = !invocation.program.empty();
    const bool resumes = invocation.has("--resume");
    const bool reads = !invocation.operands.empty();
    if (runs + resumes + reads + invocation.has("--moves") != 1)
        throw UserError("profile takes one of: `-- PROGRAM...`, FILE..., --resume DIR or --moves");
    for (const Option& option : profile_run_options().options) {
        if (!runs && invocation.has(option.flag) && !(resumes && option.flag == "--timeout"))
            throw UserError(
                formatted("{} is for a new run, with a program after `--`", option.flag));
    }
    for (const char* flag : {"--range", "--process"}) {
        if (!reads && invocation.has(flag))
            throw UserError(formatted("{} is for reading files", flag));
    }
}

ExitStatus run_profile(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    check_profile_mode(invocation);
    if (invocation.has("--moves")) {
        output.print(moves_document, moves_json);
        return ExitStatus::answered;
    }
    if (invocation.has("--resume")) return resume_profile(invocation, output, console);
    if (!invocation.program.empty()) return start_profile(invocation, output, console);
    return print_profile("profile", read_profile_inputs(invocation, console), output);
}

}  // namespace

Command profile_command() {
    const OptionGroup subject{
        "What to look at",
        {{"--kernel", "NAME", "This kernel, and not those that take longest", true},
         {"--top", "N", "How many kernels get a floor and moves; 3 by default"},
         {"--wait", "NAME", "A kernel with this in its name spins on a peer", true},
         {"--work", "NAME", "A kernel with this in its name waits for no peer", true},
         {"--range", "NAME", "Only this NVTX range of a timeline"},
         {"--process", "ID", "This process, of a CSV that has several"},
         {"--gpu", "NAME", "The GPU, such as 'H100 SXM', where the input does not say"},
         {"--arch", "sm_NN", "Its architecture"},
         {"--nvshmem", "", "The program uses NVSHMEM, where its file does not show that"}}};
    const OptionGroup other{
        "Other",
        {{"--resume", "DIR", "Go on with a run that stopped"},
         {"--ncu", "PATH", "Nsight Compute; else from PATH or the CUDA toolkit"},
         {"--moves", "", "List the catalogue of moves"}}};
    return {
        .name = "profile",
        .summary = "Find the kernels that matter, their floors, and the moves worth trying",
        .notes =
            "Put the program last, with its launcher:\n  shmemtune profile -- mpirun -np 2 ./app\n"
            "It profiles one rank, and runs the program again for each group of counters.",
        .groups = {subject, profile_run_options(), other, output_options()},
        .run = run_profile,
        .after_dashes = "[-- PROGRAM...]",
        .operands = {"[FILE...]", "", "Output of `ncu --csv` or `nsys stats`, a stored run, or -"}};
}

}  // namespace shmemtune
