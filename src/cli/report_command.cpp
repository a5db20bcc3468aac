#include "cli/output.h"
#include "evidence/intake/inputs.h"
#include "measure/results/pasted_run.h"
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

ExitStatus run(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    if (invocation.operands.size() != 1) {
        throw UserError("report takes one PATH, or - for standard input");
    }
    return report_paste(invocation.operands.front(), output, console);
}

}  // namespace

Command report_command() {
    return {"report",
            "Print a benchmark's results, with charts",
            "PATH holds the output of NVIDIA's perftests, of DeepEP's tests or of shmemtune's "
            "benchmark.\n- stands for standard input.",
            {output_options()},
            run};
}

}  // namespace shmemtune
