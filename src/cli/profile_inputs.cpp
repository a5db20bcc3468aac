#include "cli/profile_inputs.h"

#include <filesystem>
#include <sstream>

#include "cli/flag_values.h"
#include "cli/source_options.h"
#include "evidence/intake/inputs.h"
#include "measure/profile/ncu_csv.h"
#include "measure/profile/profile_files.h"
#include "measure/profile/program_place.h"
#include "measure/timeline/nsys_reader.h"
#include "support/error.h"
#include "support/format.h"
#include "support/line_reader.h"
#include "support/phrases.h"
#include "support/shell.h"
#include "support/supervisor.h"
#include "views/profile_view.h"

namespace shmemtune {
namespace {

/// Not split at commas, which a template's arguments hold.
void take_all(const Invocation& invocation, std::string_view flag, std::vector<std::string>& into) {
    if (!invocation.has(flag)) return;
    into = uses_of(invocation, flag);
    if (includes(into, "")) throw UserError(formatted("{} has no value", flag));
}

class ProfileIntake {
public:
    ProfileIntake(const Invocation& invocation, Console& console)
        : invocation_(invocation), console_(console) {}

    void read_path(const std::string& path) {
        if (is_profile_run(path)) {
            if (!sources_.empty())
                throw UserError("give one stored run; `shmemtune compare` takes two");
            evidence_ = evidence_of_run(path);
            sources_.push_back(path);
            return;
        }
        for (const Input& input : list_inputs({path})) {
            with_input(input, console_.in, [&](std::istream& stream, const std::string& name) {
                if (std::error_code error; std::filesystem::is_regular_file(input.name, error))
                    return read(stream, name, input);
                // The format is told first, and a pipe cannot be read twice.
                std::istringstream held(read_text(stream, name));
                read(held, name, input);
            });
        }
    }

    ProfileEvidence finish() {
        if (sources_.empty() && !has_traces_) {
            if (!unexported_.empty()) refuse_trace(unexported_);
            throw UserError(formatted("{}: there is no output of Nsight Compute or Nsight Systems",
                                      list_of(invocation_.operands)));
        }
        if (!evidence_.run && sources_.size() == 1) evidence_.counter_source = sources_.front();
        state_profile_facts(invocation_, evidence_);
        if (has_traces_) {
            evidence_.timeline = timeline::analyse(
                traces_.finish(), {evidence_.waits, invocation_.value("--range").value_or("")});
        } else if (invocation_.has("--range")) {
            throw UserError("--range needs a timeline of Nsight Systems");
        }
        return std::move(evidence_);
    }

private:
    [[noreturn]] static void refuse_trace(const std::string& name) {
        throw InputError(name, 0,
                         formatted("is a trace of Nsight Systems; give the CSVs from: {} {}",
                                   nsys_export, shell_quote(name)));
    }

    void read(std::istream& stream, const std::string& name, const Input& input) {
        const bool is_empty = stream.peek() == std::char_traits<char>::eof();
        // nsys leaves an empty file for a report with no data.
        if (is_empty && (input.found_in_folder || invocation_.operands.size() > 1)) return;
        const ProfileFormat format = profile_format(stream, name);
        stream.clear();
        stream.seekg(0);
        if (format == ProfileFormat::ncu_csv) {
            const bool is_file = std::filesystem::is_regular_file(input.name);
            add(read_ncu_csv(stream, name, process()), is_file ? name : "");
        } else if (format == ProfileFormat::nsys_text) {
            traces_.read(stream, name);
            has_traces_ = true;
        } else if (format == ProfileFormat::ncu_report) {
            add(exported(name), "");
            evidence_.counters.findings.push_back(
                {.id = "report-exported",
                 .severity = Severity::note,
                 .message = "`experiment --from` and `compare` take this report as CSV.",
                 .commands = {formatted("{} > {}", ncu_export_command("ncu", name),
                                        shell_quote(name + ".csv"))}});
        } else if (format == ProfileFormat::nsys_report) {
            if (!input.found_in_folder) refuse_trace(name);
            unexported_ = name;
        } else if (!input.found_in_folder) {
            throw InputError(name, 0,
                             "has no table of `ncu --csv` or `nsys stats`. To profile a program, "
                             "put it after `--`");
        }
    }

    [[nodiscard]] std::optional<int> process() const {
        return count_flag(invocation_, "--process", 1 << 30);
    }

    [[nodiscard]] CounterProfile exported(const std::string& report) const {
        const std::string ncu = find_ncu(invocation_, console_.environment);
        if (ncu.empty()) return load_counters(report);
        const Supervised result =
            supervise({{{"/bin/sh", "-c", ncu_export_command(ncu, report)}, console_.environment}},
                      std::chrono::minutes(10), {}, {}, max_ncu_csv_bytes);
        // A part of the table must not pass for the whole.
        if (result.status != 0) return load_counters(report);
        std::istringstream csv(result.out);
        return read_ncu_csv(csv, report, process());
    }

    void add(CounterProfile profile, const std::string& source) {
        if (profile.kernels.empty()) return;
        if (!sources_.empty() && !warned_) {
            warned_ = true;
            profile.findings.push_back(
                {"counters-merged", Severity::warning,
                 "Several files of counters are taken as passes over one program. Where they share "
                 "a counter, the first is used.",
                 "For different ranks read one at a time, and for two versions use `shmemtune "
                 "compare`."});
        }
        merge_counters(evidence_.counters, std::move(profile));
        sources_.push_back(source);
    }

    const Invocation& invocation_;
    Console& console_;
    ProfileEvidence evidence_;
    timeline::NsysReader traces_;
    std::vector<std::string> sources_;  ///< Of counters. Empty names cannot be read again.
    std::string unexported_;
    bool has_traces_ = false;
    bool warned_ = false;
};

}  // namespace

std::string find_ncu(const Invocation& invocation, const Variables& environment) {
    if (const auto named = invocation.value("--ncu")) {
        const std::string file = runnable_file(*named, ".", environment);
        if (file.empty()) throw UserError(formatted("--ncu: {} is not a program", *named));
        return file;
    }
    std::vector<std::string> places{"ncu"};
    for (const char* home : {"CUDA_HOME", "CUDA_PATH"}) {
        if (environment.contains(home)) places.push_back(value_of(environment, home) + "/bin/ncu");
    }
    places.emplace_back("/usr/local/cuda/bin/ncu");
    for (const std::string& place : places) {
        if (std::string file = runnable_file(place, ".", environment); !file.empty()) return file;
    }
    return "";
}

void state_profile_facts(const Invocation& invocation, ProfileEvidence& evidence) {
    take_all(invocation, "--kernel", evidence.kernels);
    take_all(invocation, "--wait", evidence.waits);
    std::vector<std::string> works;
    take_all(invocation, "--work", works);
    for (const std::string& name : works) evidence.waits.push_back(timeline::work_mark + name);
    evidence.top = count_flag(invocation, "--top", 1000)
                       .value_or(std::max(evidence.top, static_cast<int>(evidence.kernels.size())));
    evidence.uses_nvshmem |= invocation.has("--nvshmem");
    if (const auto name = invocation.value("--gpu")) {
        if (moves::gpu_limits(*name).product.empty()) {
            throw UserError(formatted("--gpu does not know '{}'; it takes {}", *name,
                                      join(moves::known_products(), ", ")));
        }
        evidence.gpu_name = *name;
    }
    if (const auto architecture = read_architecture(invocation))
        evidence.architecture = *architecture;
}

ProfileEvidence evidence_of_run(const std::string& path) {
    const ProfileRun run = load_profile_run(path);
    const std::string folder = profile_folder(path);
    RunCounters read = read_run_counters(folder, run);
    return {.counters = std::move(read.counters),
            .times = std::move(read.times),
            .counter_source = folder,
            .run = run,
            .run_folder = folder,
            .uses_nvshmem = run.uses_nvshmem,
            .kernels = run.request.kernels,
            .waits = run.waits,
            .top = run.top};
}

ProfileEvidence read_profile_inputs(const Invocation& invocation, Console& console) {
    ProfileIntake intake(invocation, console);
    std::vector<std::string> paths = invocation.operands;
    std::ranges::stable_partition(paths, is_profile_run);
    for (const std::string& path : paths) intake.read_path(path);
    ProfileEvidence evidence = intake.finish();
    const auto is_stored = [](const std::string& path) {
        std::error_code error;
        return std::filesystem::is_regular_file(path, error) ||
               std::filesystem::is_directory(path, error);
    };
    if (evidence.waits.empty() && !invocation.has("--range") &&
        std::ranges::all_of(paths, is_stored))
        evidence.timeline_sources = paths;
    return evidence;
}

ExitStatus print_profile(std::string_view command, ProfileEvidence evidence, const Output& output) {
    const ProfileReport report = assess_profile(std::move(evidence));
    output.print([&] { return profile_document(report); },
                 [&] { return profile_json(command, report); });
    return status_of(report.findings, report.is_withheld);
}

}  // namespace shmemtune
