#include "evidence/intake/unanswered_hosts.h"

#include "support/text.h"

namespace shmemtune {
namespace {

Finding unanswered(Citations lines) {
    const bool ran = std::ranges::all_of(lines, [](const EvidenceRef& line) {
        return contains(line->text, "exit code") && !contains(line->text, "exit code 255");
    });
    return {"node-did-not-answer", Severity::warning,
            ran ? "A node did not answer: the command failed there or, as grep can, found nothing. "
                  "What the other nodes showed may be missing on that one."
                : "A node did not answer: it could not be reached, or hung. It was not checked, "
                  "and a job that includes it may not start.",
            ran ? "Run the command there by hand, without grep, and add its output."
                : "Check that the node is up and takes ssh, then collect again, or leave it out "
                  "of the job.",
            std::move(lines)};
}

}  // namespace

void UnansweredHosts::note_output(NodeDraft& host) {
    recognised_at_start_.try_emplace(&host, host.recognised_lines());
}

void UnansweredHosts::note_failure(NodeDraft& host, const Line& line) {
    Citations& lines = failures_[&host];
    if (lines.size() < 2) lines.push_back(line.cite());
}

void UnansweredHosts::end_command() {
    for (const auto& [host, before] : recognised_at_start_) {
        if (host->recognised_lines() > before) failures_.erase(host);
    }
    for (auto& [host, lines] : failures_) {
        host->report(unanswered(std::move(lines)));
        host->recognise("a host's failure");
    }
    failures_.clear();
    recognised_at_start_.clear();
}

}  // namespace shmemtune
