#include "advice/doctor/check.h"

#include "support/format.h"
#include "support/shell.h"

namespace shmemtune {

std::vector<std::string> Subject::commands_to_set(const Assignments& wanted,
                                                  const std::vector<std::string>& unwanted) const {
    std::vector<std::string> commands;
    const Exports exports = exports_for(node.settings, release, wanted, unwanted);
    // With its line gone from the file, the export counts.
    for (const ConfigEdit& edit : exports.config_edits) {
        if (!std::ranges::all_of(edit.name, is_name_character)) continue;
        const std::string path = edit.path.starts_with("~/")
                                     ? "~/" + shell_quote(edit.path.substr(2))
                                     : shell_quote(edit.path);
        commands.push_back(formatted("{}sed -i '/^[[:space:]]*{}[[:space:]]*=/d' -- {}",
                                     edit.path.starts_with("/etc/") ? "sudo " : "", edit.name,
                                     path));
    }
    for (const auto& [name, value] : exports.set)
        commands.push_back(formatted("export {}={}", shell_quote(name), shell_quote(value)));
    std::vector<std::string> unset;
    for (const std::string& name : unwanted) {
        // A log can show a setting that the evidence does not hold.
        if (includes(exports.unset, name) || !settings.find(name)) unset.push_back(name);
    }
    if (!unset.empty()) commands.push_back("unset " + shell_command(unset));
    return commands;
}

Findings run_checks(std::span<const Check> checks, const Subject& subject) {
    Findings findings;
    for (const Check& check : checks) {
        for (Finding& finding : check.run(subject)) {
            finding.id = check.id;
            findings.push_back(std::move(finding));
        }
    }
    return findings;
}

}  // namespace shmemtune
