#include "evidence/intake/fan_out.h"

#include <span>

#include "evidence/intake/intake.h"
#include "evidence/readers/paste.h"
#include "support/host_ranges.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

using Stage = std::vector<std::string>;

/// The commands of the line's first pipeline, without their redirections.
std::vector<Stage> pipeline_of(std::string_view line) {
    std::vector<Stage> stages(1);
    bool redirects = false;
    for (ShellWord& word : shell_words(line)) {
        if (word.text == ";") break;
        redirects = word.text != "|" && (redirects || word.text.starts_with("2>"));
        if (word.text == "|") {
            stages.emplace_back();
        } else if (!redirects) {
            stages.back().push_back(std::move(word.text));
        }
    }
    return stages;
}

/// "-w" or "-bw", but not "-wn1".
bool takes_next_word(std::string_view option) {
    return !option.starts_with("--") && option.find_first_of("wxgXlfotuRMFOj") == option.size() - 1;
}

}  // namespace

std::string remote_command(std::string_view line) {
    if (!runs_on_many_hosts(line)) return "";
    take_prompt(line);
    const std::vector<Stage> stages = pipeline_of(line);
    const Stage& own = stages.front();
    std::size_t start = 1;
    while (start < own.size() && own[start].starts_with('-'))
        start += takes_next_word(own[start]) ? 2 : 1;
    if (start >= own.size()) return "";
    std::vector<std::string> commands{join(std::span(own).subspan(start), " ")};
    // Output that went through grep or head is not whole, wherever that ran.
    for (const Stage& stage : std::span(stages).subspan(1)) {
        if (!stage.empty() && !is_one_of(stage.front(), {"dshbak", "clubak", "tee", "sort"}))
            commands.push_back(join(stage, " "));
    }
    return join(commands, " | ");
}

std::vector<std::string> failed_hosts(std::string_view message) {
    const auto parts = split(message, ':');
    if (parts.size() < 3 || contains(message, "in progress")) return {};
    const auto names = words(parts[1]);
    const auto says = [&](const char* failure) { return icontains(message, failure); };
    if (names.empty() || (names.size() > 1 && !names[1].starts_with('(')) ||
        std::ranges::none_of(std::array{"exited with", "timeout", "connect", "killed"}, says))
        return {};
    return expand_hosts(names.front(), max_nodes).value_or(std::vector<std::string>());
}

bool is_connection_failure(std::string_view line) {
    line = trim(line);
    return line.starts_with("ssh: connect to") || line.starts_with("ssh: Could not resolve") ||
           line.starts_with("Host key verification failed");
}

}  // namespace shmemtune
