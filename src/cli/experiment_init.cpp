#include <filesystem>
#include <ostream>

#include "cli/experiment_options.h"
#include "cli/flag_values.h"
#include "cli/output.h"
#include "cli/profile_inputs.h"
#include "experiment/hypothesis/draft.h"
#include "experiment/hypothesis/file.h"
#include "measure/profile/profile_files.h"
#include "support/format.h"
#include "support/output_file.h"
#include "support/phrases.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 10> fields_of_flags{
    {{"--a", "run.a"},
     {"--b", "run.b"},
     {"--build", "run.build"},
     {"--check", "run.check"},
     {"--pairs", "run.pairs"},
     {"--sanitizer", "run.sanitizer"},
     {"--metric", "decision.metric"},
     {"--reduce", "decision.reduce"},
     {"--maximize", "decision.maximize"},
     {"--threshold", "decision.threshold"}}};

const moves::Move* named_move(const Invocation& invocation) {
    const auto id = invocation.value("--move");
    if (!id) return nullptr;
    return &moves::catalogue()[choice_index("--move", *id, move_choices())];
}

hypothesis::Draft draft_from(const Invocation& invocation, Console& console) {
    hypothesis::Draft draft;
    for (const auto& [flag, values] : invocation.values) {
        const auto field = std::ranges::find_if(
            fields_of_flags, [&, &name = flag](const auto& entry) { return entry.first == name; });
        if (field != fields_of_flags.end()) {
            draft.values.emplace(field->second, flag == "--maximize" ? "true" : values.back());
        } else if (!is_one_of(flag,
                              {"--init", "--move", "--from", "--kernel", "--format", "--output"})) {
            throw UserError(formatted("--init takes no {}; write that into the file", flag));
        }
    }
    const moves::Move* move = named_move(invocation);
    const std::string kernel = invocation.value("--kernel").value_or("");
    if (const auto profile = invocation.value("--from")) {
        const std::vector<std::string>& sources = invocation.values.at("--from");
        if (move != nullptr && move->subject == moves::Subject::timeline) {
            const auto timeline = read_profile_inputs({.operands = sources}, console).timeline;
            if (!timeline) throw UserError(formatted("{} takes a timeline after --from", move->id));
            hypothesis::add_timeline(draft, *timeline, list_of(sources), *move);
            return draft;
        }
        if (sources.size() > 1) throw UserError("a kernel's move takes one --from");
        hypothesis::add_profile(draft, load_counters(*profile), *profile, kernel, move);
        return draft;
    }
    if (move != nullptr) hypothesis::add_move(draft, *move);
    if (!kernel.empty()) draft.values["mediator.kernel"] = kernel;
    return draft;
}

/// Empty if the draft lacks nothing of that.
std::string needed_to_run(const hypothesis::Draft& draft) {
    std::vector<std::string> needed;
    if (!draft.values.contains("run.a")) needed.emplace_back("`a`");
    if (!draft.values.contains("run.b")) needed.emplace_back("`b`");
    if (!draft.values.contains("decision.metric")) needed.emplace_back("the metric");
    if (!draft.values.contains("mediator.counter")) {
        needed.emplace_back("the mediator");
    } else if (!draft.values.contains("mediator.kernel")) {
        needed.emplace_back("the mediator's kernel");
    }
    return needed.empty() ? "" : formatted("To run, it needs {}. ", list_of(needed));
}

}  // namespace

ExitStatus write_hypothesis_file(const Invocation& invocation, Console& console) {
    if (invocation.operands.size() > 1 || !invocation.program.empty())
        throw UserError("--init takes one FILE, and the commands as --a and --b");
    const Output output(invocation, console);
    const std::string path = !invocation.operands.empty()
                                 ? invocation.operands.front()
                                 : invocation.value("--output").value_or("experiment.toml");
    const hypothesis::Draft draft = draft_from(invocation, console);
    const std::string text = hypothesis::file_text(draft);
    const std::size_t gaps =
        hypothesis::read_file(text, "the file that the flags would give").gaps.size();
    if (path == "-") {
        console.out << text;
        return ExitStatus::answered;
    }
    if (std::error_code error;
        std::filesystem::exists(std::filesystem::symlink_status(path, error)))
        throw UserError(formatted("{} exists, and --init writes over no file; name another", path));
    write_file(path, text);
    if (invocation.operands.empty() && invocation.has("--output")) return ExitStatus::answered;
    output.print(
        [&] {
            Document document;
            document.paragraph(formatted(
                "Wrote `{}`, with {}. {}Its commands run in its folder. Check it, then run it:",
                path, count_of(gaps, "empty field"), needed_to_run(draft)));
            document.code("sh", {shell_command({"shmemtune", "experiment", path, "--plan"}),
                                 shell_command({"shmemtune", "experiment", path})});
            return document;
        },
        [&] {
            Json json = json_document("experiment");
            json.update({{"file", path},
                         {"decision", "gather-evidence"},
                         {"verdict", "inconclusive"},
                         {"speedup", nullptr},
                         {"findings", Json::array()}});
            return json;
        });
    return ExitStatus::answered;
}

}  // namespace shmemtune
