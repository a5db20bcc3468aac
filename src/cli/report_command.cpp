#include <filesystem>

#include "cli/experiment_command.h"
#include "cli/package_output.h"
#include "cli/profile_inputs.h"
#include "cli/tune_command.h"
#include "evidence/intake/inputs.h"
#include "evidence/intake/package_marker.h"
#include "measure/package/store.h"
#include "measure/results/pasted_run.h"
#include "measure/store/journal.h"
#include "support/error.h"
#include "views/pasted_run_view.h"

namespace shmemtune {
namespace {

ExitStatus report_paste(const std::string& path, const Output& output, Console& console) {
    PastedRun run;
    with_input({path}, console.in, [&](std::istream& input, const std::string& name) {
        run = read_pasted_run(input, name);
    });
    output.print([&] { return pasted_run_document(run); }, [&] { return pasted_run_json(run); });
    return status_of(run.output.findings, false);
}

ExitStatus run_report(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    if (invocation.operands.size() != 1) {
        throw UserError("report takes one PATH, or - for standard input");
    }
    const std::string& path = invocation.operands.front();
    if (is_profile_run(path)) return print_profile("report", evidence_of_run(path), output);
    const std::string folder = base_name(path) == journal_name
                                   ? std::filesystem::absolute(path).parent_path().string()
                                   : path;
    if (Journal::is_in(folder)) {
        return Journal::read(folder).request().command == "tune"
                   ? report_tune(folder, output)
                   : report_experiment(folder, output);
    }
    if (std::error_code error;
        std::filesystem::is_directory(path, error) || base_name(path) == package_manifest) {
        const Package package = load_package(path);
        return print_package("report", package, assess(package), output);
    }
    return report_paste(path, output, console);
}

}  // namespace

Command report_command() {
    return {.name = "report",
            .summary = "Print a package or a benchmark's output, with charts",
            .notes =
                "It reads what `shmemtune bench`, `profile`, `experiment` or `tune` made, and the "
                "output of NVIDIA's perftests or DeepEP's tests.",
            .groups = {output_options()},
            .run = run_report,
            .operands = {"PATH", "", "A package, a file, or - for standard input"}};
}

}  // namespace shmemtune
