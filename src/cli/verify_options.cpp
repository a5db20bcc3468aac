#include "cli/verify_options.h"

#include <filesystem>

#include "cli/flag_values.h"
#include "cli/paired_options.h"
#include "cli/progress_line.h"
#include "experiment/tma/verify.h"
#include "support/error.h"
#include "support/format.h"
#include "support/input_file.h"

namespace shmemtune {
namespace {

std::string required_command(const Invocation& invocation, std::string_view flag) {
    std::string command = invocation.value(flag).value_or("");
    if (trim(command).empty()) throw UserError("--verify needs --build CMD and --run CMD");
    return command;
}

}  // namespace

OptionGroup verify_options() {
    return {"Verification",
            {{"--verify", "", "Build, check and time the patch in scratch copies"},
             {"--build", "CMD", "Builds the program, by relative paths"},
             {"--run", "CMD", "Runs it, with any launcher"},
             {"--no-timing", "", "Only check the results and prove that TMA ran"},
             {"--baseline", "FILE", "The unpatched source of a kernel patched by hand"},
             with_choices({"--sanitizer", "TOOLS",
                           "Compute Sanitizer's tools; memcheck,synccheck by default"},
                          sanitizer_choices()),
             {"--sanitizer-timeout", "SECONDS", "The limit of each tool; 120 by default"},
             {"--project", "DIR", "The folder to copy; the current one by default"},
             {"--link", "PATH", "Link to this and do not copy it, as it is only read", true}}};
}

std::optional<VerifySettings> read_verify_settings(const Invocation& invocation,
                                                   const Console& console) {
    if (!invocation.has("--verify")) {
        for (const OptionGroup& group : {verify_options(), paired_options()}) {
            for (const Option& option : group.options) {
                if (invocation.has(option.flag))
                    throw UserError(formatted("{} needs --verify", option.flag));
            }
        }
        return std::nullopt;
    }
    VerifySettings settings{.build = required_command(invocation, "--build"),
                            .run = required_command(invocation, "--run"),
                            .project = invocation.value("--project").value_or("."),
                            .out = invocation.value("--out"),
                            .times = !invocation.has("--no-timing"),
                            .paired = read_paired_settings(invocation),
                            .environment = console.environment};
    if (const auto path = invocation.value("--baseline")) settings.baseline = read_input(*path);
    if (invocation.has("--link")) settings.linked = invocation.values.at("--link");
    if (invocation.has("--sanitizer")) settings.sanitizers = read_sanitizer_tools(invocation);
    if (const auto seconds = seconds_flag(invocation, "--sanitizer-timeout"))
        settings.sanitizer_limit = std::chrono::seconds(*seconds);
    return settings;
}

VerifySubject verify_subject(const TmaAdvice& advice, const std::string& original,
                             const std::optional<std::string>& patched) {
    VerifySubject subject{advice.path, original, patched};
    for (const TmaKernel& kernel : advice.kernels) {
        subject.kernels.push_back(tma::plain_name(kernel.name));
        for (const tma::CallRoute& call : kernel.calls)
            subject.transfers.push_back({call.api, call.place, call.path == tma::Path::direct});
        if (!kernel.blockers.empty()) subject.objection = kernel.blockers.front().message;
    }
    const auto error = std::ranges::find(advice.findings, Severity::error, &Finding::severity);
    if (error != advice.findings.end()) subject.objection = error->message;
    return subject;
}

Verification run_verification(const VerifySubject& subject, const VerifySettings& settings,
                              Console& console) {
    ProgressLine progress(console);
    return verify_tma(subject, settings, [&](const std::string& task) { progress.show(task); });
}

}  // namespace shmemtune
