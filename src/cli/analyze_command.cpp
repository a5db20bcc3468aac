#include <atomic>
#include <future>
#include <thread>

#include "advice/lint/file_analysis.h"
#include "cli/output.h"
#include "cli/source_options.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/format.h"
#include "views/analyze_view.h"
#include "views/sarif.h"

namespace shmemtune {
namespace {

/// Each parse takes up to some hundred MB, and a login node is shared.
constexpr std::size_t most_workers = 8;

LintFinding general_finding(Finding finding, const std::string& path) {
    if (!path.empty()) finding.evidence = {cite({path, 0, finding.message})};
    return {std::move(finding), {path}};
}

/// What came of one file.
struct FileOutcome {
    FileAnalysis analysis;
    std::vector<std::string> kernel_names;  ///< Also those that --kernel leaves out.
    std::string refusal;
};

FileOutcome analyze_path(const std::string& path, const Invocation& invocation,
                         const Assumptions& assumptions, Target target) {
    FileOutcome outcome;
    try {
        const SourceRequest request = source_request(invocation, path);
        target.architecture = read_architecture(invocation, request.flags);
        SourceFile file = read_source(request);
        for (const Kernel& kernel : file.kernels) outcome.kernel_names.push_back(kernel.full_name);
        if (const auto name = invocation.value("--kernel")) {
            std::erase_if(file.kernels, [&](const Kernel& one) { return !is_named(one, *name); });
            file.host_calls.clear();
            file.unreached_calls.clear();
            file.host_steps.clear();
        }
        outcome.analysis = analyze_file(std::move(file), assumptions, target);
    } catch (const UserError& error) {
        outcome.refusal = error.what();
        std::string_view reason = outcome.refusal;
        if (reason.starts_with(path + ": ")) reason.remove_prefix(path.size() + 2);
        outcome.analysis.findings.push_back(
            general_finding({"unreadable-source", Severity::error, std::string(reason)}, path));
    }
    return outcome;
}

std::vector<FileOutcome> analyze_paths(const Invocation& invocation,
                                       const Assumptions& assumptions) {
    const Target target = read_target(invocation);
    std::vector<std::string> paths;
    for (const std::string& path : invocation.operands) {
        add_once(paths, path);
    }
    std::vector<FileOutcome> outcomes(paths.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t i = next++; i < paths.size(); i = next++)
            outcomes[i] = analyze_path(paths[i], invocation, assumptions, target);
    };
    const std::size_t workers =
        std::min<std::size_t>({paths.size(), std::thread::hardware_concurrency(), most_workers});
    std::vector<std::future<void>> others;
    while (others.size() + 1 < workers) others.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& other : others) other.get();
    return outcomes;
}

void note_unused(const Assumptions& assumptions, std::span<const FileAnalysis> files,
                 std::vector<LintFinding>& findings) {
    Assumptions unused = assumptions;
    for (const FileAnalysis& file : files) {
        for (const KernelProfile& profile : file.profiles) {
            for (const std::string& name : profile.assumptions_used) unused.erase(name);
        }
    }
    for (const auto& [name, number] : unused) {
        findings.push_back(general_finding(
            {"unused-assumption", Severity::note,
             formatted("--assume {}={} names nothing whose value is open", name, number),
             "name a kernel's parameter or variable, a host variable in a launch, or blockDim.x"},
            ""));
    }
}

ExitStatus run_analyze(const Invocation& invocation, Console& console) {
    const Output output(invocation, console, Output::Sarif::offered);
    if (invocation.operands.empty())
        throw UserError("analyze needs a CUDA file; see `shmemtune analyze --help`");
    const Assumptions assumptions = read_assumptions(invocation);
    std::vector<FileAnalysis> files;
    std::vector<std::string> names;
    std::vector<std::string> refusals;
    for (FileOutcome& outcome : analyze_paths(invocation, assumptions)) {
        files.push_back(std::move(outcome.analysis));
        names.insert(names.end(), outcome.kernel_names.begin(), outcome.kernel_names.end());
        if (!outcome.refusal.empty()) add_once(refusals, outcome.refusal);
    }
    if (std::ranges::none_of(files, [](const auto& one) { return one.file != nullptr; }))
        throw UserError(join(refusals, "\nshmemtune: "));
    const bool has_kernel =
        std::ranges::any_of(files, [](const auto& one) { return !one.kernels.empty(); });
    // The kernel may be in a file that was refused, which is then the thing to report.
    if (const auto name = invocation.value("--kernel"); name && !has_kernel && refusals.empty())
        refuse_kernel_name(*name, names);

    std::vector<LintFinding> findings = findings_of(files);
    note_unused(assumptions, files, findings);
    output.print(
        [&] { return analyze_document(files, findings); },
        [&] { return output.is_sarif() ? sarif_log(findings) : analyze_json(files, findings); });
    const bool has_errors = std::ranges::any_of(
        findings, [](const LintFinding& one) { return one.finding.severity == Severity::error; });
    return has_errors ? ExitStatus::bad_news : ExitStatus::answered;
}

}  // namespace

Command analyze_command() {
    return {"analyze",
            "Show how each CUDA kernel communicates, and lint it",
            "The compiler's -I and -D flags follow `--`. No compiler, CUDA or NVSHMEM is needed.",
            {source_options(), target_options(), output_options(Output::Sarif::offered)},
            run_analyze,
            "[-- COMPILER_FLAG...]",
            {"FILE...", "", "CUDA source files"}};
}

}  // namespace shmemtune
