#include "cli/help/manual_page.h"

#include <map>

#include "cli/help/help.h"
#include "report/document.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr std::string_view page_opening = R"(.SH SYNOPSIS
.B shmemtune
.I COMMAND
.RI [ ARGUMENT ...]
.br
.B shmemtune
.RI [ COMMAND ]
.B \-\-help
.br
.B shmemtune \-\-version
.SH DESCRIPTION
With no command, shmemtune prints a menu and runs nothing.
Most users start with
.BR "shmemtune advise" .
.PP
EVIDENCE is any mix of a job's logs and scripts, saved snapshots, and the output of tools such as
.B nvidia\-smi topo \-m
and
.BR ibv_devinfo .
Each is recognised by its content.
Results go to standard output, and progress to standard error.
.SH COMMANDS
)";

constexpr std::string_view page_closing = R"(.SH EXIT STATUS
.TP
.B 0
Answered.
.TP
.B 1
Answered, and it is bad news: an error was found, a regression, or a failed check.
.TP
.B 2
Wrong usage or unreadable input.
.TP
.B 3
The answer is withheld, or a patch refused.
This outranks 1.
.TP
.B 125
With
.BR \-\-bisect :
this step cannot be judged.
.SH ENVIRONMENT
.TP
.B NO_COLOR
If it is set, text has no colour.
.TP
.B TMPDIR
Where runs work and keep their logs, without
.BR \-\-out .
.SH SEE ALSO
The manual and the examples are in
.I share/doc/shmemtune
under the installation's prefix.
Start with
.IR README.md .
)";

/// So that each character is printed as the one that a user must type.
std::string roff_literal(std::string_view text) {
    static const std::map<char, std::string_view> escapes{
        {'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"}, {'"', "\\(dq"},
        {'`', "\\(ga"}, {'^', "\\(ha"}, {'~', "\\(ti"}};
    std::string escaped = text.starts_with('.') ? "\\&" : "";
    for (const char& c : text) {
        const auto found = escapes.find(c);
        escaped += found == escapes.end() ? std::string_view(&c, 1) : found->second;
    }
    return escaped;
}

std::string roff_prose(std::string_view text) {
    std::string line;
    for (const Span& span : spans_of(text))
        line += span.is_code ? "\\fB" + roff_literal(span.text) + "\\fR" : roff_literal(span.text);
    return line + "\n";
}

std::string roff_entry(const Option& option) {
    return ".TP\n.B " + roff_literal(label_of(option)) + "\n" + roff_prose(description_of(option));
}

std::string roff_notes(std::string_view notes) {
    std::string text;
    for (const std::string_view line : words(notes, "\n")) {
        text += is_example(line) ? ".nf\n" + roff_literal(line) + "\n.fi\n"
                                 : ".PP\n" + roff_prose(line);
    }
    return text;
}

}  // namespace

std::string manual_page(const std::vector<Command>& commands, std::string_view date) {
    // Neither hyphens nor stretched blanks, which would break up flags.
    std::string page = formatted(
        ".TH SHMEMTUNE 1 {} \"{}\"\n.nh\n.ad l\n.SH NAME\nshmemtune \\- {}{}\n{}", date,
        name_and_version(), to_lower(program_summary[0]), program_summary.substr(1), page_opening);
    std::map<std::string, std::string> first_command_with;
    for (const Command& command : commands) {
        page += formatted(".SS {}\n.B {}\n.PP\n{}{}", command.name, roff_literal(usage_of(command)),
                          roff_prose(command.summary + "."), roff_notes(command.notes));
        if (!command.operands.flag.empty()) page += roff_entry(command.operands);
        for (const OptionGroup& group : command.groups) {
            std::string entries;
            for (const Option& option : group.options) entries += roff_entry(option);
            const auto [first, is_new] = first_command_with.emplace(entries, command.name);
            page += formatted(".PP\n.IR \"{}\" :\n{}", roff_literal(group.title),
                              is_new ? entries : "as for\n.BR " + first->second + " .\n");
        }
    }
    return page += page_closing;
}

}  // namespace shmemtune
