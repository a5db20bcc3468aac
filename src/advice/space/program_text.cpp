#include "advice/space/program_text.h"

#include "evidence/readers/setting_syntax.h"
#include "support/format.h"
#include "support/text.h"
#include "support/whole_name.h"

namespace shmemtune::tune {
namespace {

bool is_shell_script(std::string_view path, std::string_view text) {
    const std::string_view first = trim(text.substr(0, text.find('\n')));
    return path.ends_with(".sh") ||
           (first.starts_with("#!") && (first.ends_with("sh") || contains(first, "sh -")));
}

/// Only whole lines go, since telling any other comment from a string takes the language's parser.
std::string without_comment_lines(std::string_view path, std::string_view text) {
    const bool is_script = is_shell_script(path, text) || path.ends_with(".py");
    std::string code;
    for (const std::string_view line : words(text, "\n")) {
        const bool is_comment =
            trim(line).starts_with(is_script ? "#" : "//") && !line.starts_with("#SBATCH");
        if (!is_comment) code.append(line).push_back('\n');
    }
    return code;
}

VariableChanges changes_in_shell(ShellSyntax& syntax, const Line& line) {
    VariableChanges changes;
    for (ShellCommand& command : syntax.read(line)) {
        if (command.kind != CommandKind::build)
            std::ranges::move(command.changes, std::back_inserter(changes));
    }
    // `X=${X:-1}` and `-x X=$X` pass our value on.
    std::erase_if(changes, [](const VariableChange& change) {
        return change.uncertain && has_whole_name(change.value.value_or(""), change.name);
    });
    return changes;
}

VariableChanges changes_in_code(std::string_view line) {
    if (!contains(line, "environ") && !contains(line, "env(")) return {};
    const bool keeps_inherited =
        contains(line, "setenv(") && contains(join(words(line), ""), ",0)");
    if (keeps_inherited || contains(line, "getenv(") || contains(line, "environ.get(")) return {};
    return DataSyntax().read(line);
}

}  // namespace

void ProgramText::read_lines(const std::string& file, std::string_view text, bool is_shell,
                             bool is_command) {
    ShellSyntax shell;
    const LineOrigin origin;
    std::size_t number = 0;
    for (const std::string_view raw : split(text, '\n')) {
        ++number;
        const std::string_view written = trim(raw);
        if (written.empty()) continue;
        // The reader skips most lines that hold no underscore, as `env N=1 app` does not.
        const std::string line = is_command ? formatted("_= {}", written) : std::string(written);
        for (const VariableChange& change :
             is_shell ? changes_in_shell(shell, Line(line, file, number, origin))
                      : changes_in_code(line)) {
            if (change.only_if_unset || change.name == "_") continue;
            const bool is_computed = change.uncertain || contains(change.value.value_or(""), "{");
            const EvidenceRef place = cite({file, is_command ? 0 : number, std::string(written)});
            overwrites_.try_emplace(change.name,
                                    Overwrite{change.value, is_computed, is_command, place});
        }
    }
}

void ProgramText::read_command(const std::string& command) {
    read_lines("the command", command, true, true);
}

void ProgramText::read_script(const std::string& path, const std::string& text) {
    read_lines(path, text, is_shell_script(path, text), false);
    file_texts_ += without_comment_lines(path, text);
}

void ProgramText::read_source(const std::string& path, const std::string& text) {
    const std::size_t start = file_texts_.size();
    read_script(path, text);
    const std::string_view code = std::string_view(file_texts_).substr(start);
    // Whole lines, since a macro can paste a function's name together.
    for (const std::string_view line : words(code, "\n")) {
        if (icontains(line, "nvshmem") && !trim(line).starts_with("#include"))
            calling_lines_ += lower(line);
    }
}

bool ProgramText::mentions(std::string_view name) const {
    return has_whole_name(file_texts_, name);
}

bool ProgramText::never_does(TuneTopic topic) const {
    const auto signs = words(words_of_calls(topic));
    return shows_calls() && !signs.empty() &&
           std::ranges::none_of(signs, [&](auto sign) { return contains(calling_lines_, sign); });
}

}  // namespace shmemtune::tune
