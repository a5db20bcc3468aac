#include "cli/stored_run.h"

#include <filesystem>
#include <ostream>

#include "cli/paired_options.h"
#include "evidence/readers/allowed_variables.h"
#include "support/format.h"
#include "support/phrases.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

bool only_prints(std::string_view flag) {
    return is_one_of(flag, {"--format", "--output", "--bisect"});
}

std::vector<std::string> request_differences(const RunRequest& stored, const RunRequest& now) {
    std::vector<std::string> differences;
    if (stored.command != now.command) return {"the command"};
    if (stored.folder != now.folder) differences.emplace_back("the working folder");
    if (stored.file_text != now.file_text) differences.emplace_back("the file's text");
    if (stored.program != now.program) differences.emplace_back("the program");
    auto flags = stored.flags;
    flags.insert(now.flags.begin(), now.flags.end());
    for (const auto& [flag, values] : flags) {
        if (!stored.flags.contains(flag) || !now.flags.contains(flag) ||
            now.flags.at(flag) != values)
            differences.push_back(flag);
    }
    return differences;
}

/// Which GPUs a job gets may differ from one allocation to the next.
std::string inherited_settings(const Variables& environment) {
    std::vector<std::string> settings;
    for (const auto& [name, value] : environment) {
        if (is_allowed_variable(name) && name != "CUDA_VISIBLE_DEVICES")
            settings.push_back(printable(name + "=" + shell_quote(value)));
    }
    return settings.empty() ? "none" : join(settings, " ");
}

}  // namespace

RunRequest run_request(const std::string& command, const Invocation& invocation) {
    RunRequest request{command, std::filesystem::current_path(), invocation.values,
                       invocation.program};
    std::erase_if(request.flags, [](const auto& flag) {
        return only_prints(flag.first) || flag.first == "--out";
    });
    return request;
}

Invocation invocation_of(const RunRequest& request) {
    return {.values = request.flags, .program = request.program};
}

Journal open_run(RunRequest request, const Invocation& invocation, const Console& console) {
    const auto out = invocation.value("--out");
    const bool has_seed = request.flags.contains("--seed");
    request.flags["--seed"] = {std::to_string(read_seed(invocation))};
    // Each step of a bisection has the same request, and other code.
    const bool goes_on = out && Journal::is_in(*out) && !invocation.has("--bisect");
    const std::string folder = goes_on ? *out : create_run_folder(out, console.environment);
    Journal journal = Journal::open(folder, request);
    const RunRequest& stored = journal.request();
    if (!has_seed && stored.flags.contains("--seed"))
        request.flags["--seed"] = stored.flags.at("--seed");
    const auto differences =
        goes_on ? request_differences(stored, request) : std::vector<std::string>();
    if (differences.empty()) return journal;
    throw UserError(
        formatted("{} holds another run, which differs in {}; name a new --out, or go on with that "
                  "run:\n  {}",
                  folder, list_of(differences), resume_line(journal)));
}

Journal resume_run(const std::string& command, const Invocation& invocation) {
    const auto changes_request = [](const auto& flag) {
        return !only_prints(flag.first) && flag.first != "--resume";
    };
    if (!invocation.operands.empty() || !invocation.program.empty() ||
        std::ranges::any_of(invocation.values, changes_request))
        throw UserError("--resume keeps the run's own commands and flags, and takes no others");
    const std::string folder = *invocation.value("--resume");
    const RunRequest request = Journal::read(folder).request();
    if (request.command != command)
        throw UserError(formatted("{} holds a run of `shmemtune {}`", folder, request.command));
    if (std::error_code error; !std::filesystem::is_directory(request.folder, error))
        throw UserError(formatted(
            "the run's commands ran in {}, which is gone; `shmemtune report` still prints it",
            request.folder));
    return Journal::open(folder, request);
}

std::string resume_line(const Journal& journal) {
    return shell_command({"shmemtune", journal.request().command, "--resume", journal.folder()});
}

LiveRun::LiveRun(Journal& journal, Console& console)
    : progress_(console),
      shell_(journal.folder(),
             [this](const std::string& task) { progress_.show(task_.empty() ? task : task_); }),
      stored_(journal, &shell_) {
    const std::string now = inherited_settings(console.environment);
    if (const std::string before = stored_.remember("settings", [&] { return now; });
        before != now) {
        throw UserError(
            formatted("the run in {} began under other settings; restore them, or name a new "
                      "--out\n  then: {}\n  now:  {}",
                      journal.folder(), before, now));
    }
    console.err << printable(journal.launches().empty()
                                 ? "Storing the run in " + journal.folder()
                                 : "Going on from the launches in " + journal.folder())
                << '\n';
}

}  // namespace shmemtune
