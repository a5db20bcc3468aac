#include <filesystem>
#include <ostream>

#include "advice/advice.h"
#include "cli/evidence_options.h"
#include "cli/output.h"
#include "cli/probe_launch.h"
#include "evidence/probe/privacy.h"
#include "evidence/snapshot/snapshot.h"
#include "measure/survey/survey_findings.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/host_ranges.h"
#include "support/output_file.h"
#include "views/probe_json.h"
#include "views/probe_view.h"

namespace shmemtune {
namespace fs = std::filesystem;
namespace {

/// A file for each node, and one for the texts that name none.
void save_in_folder(const Captures& captures, const fs::path& folder, Console& console) {
    std::map<std::string, Captures> files;
    for (const Capture& capture : captures) {
        std::string name = capture.host.empty() ? "all-nodes" : capture.host;
        std::ranges::replace(name, '/', '_');
        if (name.starts_with('.')) name.front() = '_';
        files[name + ".json"].push_back(capture);
    }
    make_folders(folder);
    for (const auto& [name, own] : files) write_file(folder / name, write_snapshot(own));
    std::vector<std::string> older = FileTree().list(fs::absolute(folder));
    std::erase_if(older, [&](const auto& name) { return files.contains(name) || name[0] == '.'; });
    if (older.empty()) return;
    console.err << "shmemtune: a command that reads the folder will also read its other files: "
                << printable(brief_host_ranges(older)) << '\n';
}

void save(const Captures& captures, const std::string& path, const Invocation& invocation,
          Console& console) {
    if (invocation.has("--nvshmem-version") || invocation.has("--plugins")) {
        console.err << "shmemtune: a snapshot holds only evidence, so give --nvshmem-version and "
                       "--plugins again with it\n";
    }
    if (path == "-") {
        console.out << write_snapshot(captures);
        return;
    }
    if (std::error_code error; path.ends_with('/') || fs::is_directory(path, error)) {
        save_in_folder(captures, path, console);
    } else {
        write_file(path, write_snapshot(captures));
    }
    console.err << "shmemtune: saved " << printable(path)
                << (invocation.has("--redact")
                        ? "; read it before you post it\n"
                        : "; add --redact to make one for posting in public\n");
}

/// A mishap passes for a text of its node, so that it gets the same names as the rest.
void redact_with_mishaps(Survey& survey, const std::string& user) {
    Captures& captures = survey.captures;
    const std::size_t own = captures.size();
    for (const Mishap& mishap : survey.mishaps)
        captures.push_back({.text = formatted("({})", mishap.detail), .host = mishap.host});
    redact(captures, user);
    for (std::size_t i = 0; i < survey.mishaps.size(); ++i) {
        const std::string& text = captures[own + i].text;
        survey.mishaps[i].host = captures[own + i].host;
        survey.mishaps[i].detail = text.substr(1, text.size() - 2);
    }
    captures.resize(own);
}

struct Probed {
    std::vector<Node> nodes;
    Findings findings;  ///< Of the launch.
};

Probed read_and_keep(const Invocation& invocation, Console& console) {
    const bool launches = invocation.has("--launcher");
    Survey survey =
        launches ? run_survey(invocation, console) : Survey{gather_captures(invocation, console)};
    // In this order, because USER and HOSTNAME tell which names to hide.
    if (invocation.has("--redact"))
        redact_with_mishaps(survey, value_of(console.environment, "USER"));
    if (!launches) drop_unlisted_variables(survey.captures);
    if (launches && survey.captures.empty()) {
        std::vector<std::string> causes{"no node was probed."};
        for (const Finding& finding : survey_findings(survey.mishaps, {}))
            causes.insert(causes.end(), {finding.message, finding.fix});
        throw UserError(join(causes, " "));
    }
    Probed probed{nodes_of(survey.captures, invocation)};
    if (launches) probed.findings = survey_findings(survey.mishaps, probed.nodes);
    if (launches && survey.captures.front().host == survey.captures.back().host &&
        survey.mishaps.empty() && !invocation.has("--hosts"))
        console.err
            << "shmemtune: the launch reached one node; for more, use an allocation or --hosts\n";
    if (const auto path = invocation.value("--save"))
        save(survey.captures, *path, invocation, console);
    return probed;
}

ExitStatus show_nodes(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    if (invocation.has("--hosts") && !invocation.has("--launcher"))
        throw UserError("--hosts needs --launcher srun, mpirun or hydra");
    const bool keeps_texts =
        invocation.has("--save") || invocation.has("--redact") || invocation.has("--launcher");
    const Probed probed = keeps_texts ? read_and_keep(invocation, console)
                                      : Probed{read_nodes(invocation, console, std::nullopt)};
    const Fleet fleet = group_nodes(probed.nodes);
    const Findings findings = merged(probed.findings, evidence_findings(fleet));
    if (invocation.value("--save") == "-" && !invocation.has("--output")) {
        for (const Finding& finding : probed.findings)
            console.err << "shmemtune: " << printable(finding.message) << '\n';
    } else {
        output.print([&] { return probe_document(fleet, findings, invocation.has("--on-target")); },
                     [&] { return probe_json(fleet, findings); });
    }
    return status_of(findings, false);
}

}  // namespace

Command probe_command() {
    const OptionGroup snapshot{
        "Snapshot",
        {{"--save", "FILE", "Keep the raw texts; FOLDER/ has a file a node; - prints them"},
         {"--redact", "", "Hide host names, users, addresses and GUIDs"}}};
    return {"probe",
            "Show what is known of the nodes, or save it",
            "With no EVIDENCE, this machine is probed. That only reads, and needs no privilege.",
            {snapshot, survey_options(), evidence_options(), output_options()},
            show_nodes};
}

}  // namespace shmemtune
