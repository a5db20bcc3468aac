#include "views/verify_view.h"

#include "support/file_tree.h"
#include "support/format.h"
#include "support/phrases.h"
#include "views/paired_figures.h"
#include "views/paired_view.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

Table checks_table(const Verification& seen) {
    Table table{{"Check", "Result", "Detail"}, {check_row("build", seen.build)}};
    if (seen.baseline == BaselineKind::original || seen.baseline == BaselineKind::given_file)
        table.rows.push_back(check_row("baseline results", seen.baseline_results));
    table.rows.push_back(check_row("results under ENABLE", seen.enabled_results));
    table.rows.push_back(check_row("results under DISABLE", seen.disabled_results));
    for (const auto& [tool, check] : seen.sanitizers)
        table.rows.push_back(check_row(std::string(name_of(tool)), check));
    if (seen.sanitizers.empty())
        table.rows.push_back(check_row("Compute Sanitizer", {.detail = "`--sanitizer none`"}));
    return without_empty_columns(std::move(table));
}

std::string gates_text(const std::vector<FailedGate>& failed) {
    std::vector<std::string> parts;
    for (const FailedGate& gate : failed)
        parts.push_back(formatted("{}: {}", name_of(gate.gate), gate.seen));
    return join(parts, "; ");
}

std::string proof_sentence(const TmaProof& proof) {
    switch (proof.status) {
        case ProofStatus::ran:
            return "TMA ran: an instrumented build saw its copy instructions execute.";
        case ProofStatus::gates_hold:
            return "The gates hold, but no copy was seen, so TMA is not proven to have run.";
        case ProofStatus::did_not_run: return "TMA did not run.";
        case ProofStatus::unknown: break;
    }
    return "Whether TMA ran is unknown.";
}

void add_proof(Document& document, const TmaProof& proof) {
    std::vector<std::string> sentences{proof_sentence(proof)};
    if (!proof.failed.empty())
        sentences.push_back("Failed gate, " + gates_text(proof.failed) + ".");
    if (proof.nvshmem) sentences.push_back(formatted("NVSHMEM was {}.", *proof.nvshmem));
    sentences.push_back(sentence(describe_placement(proof.placement)));
    document.paragraph(join(sentences, " "));
    Table table{{"Place", "Call", "TMA", "Route", "Failed gate"}};
    for (const CallProof& call : proof.calls) {
        const SourcePlace& place = call.transfer.place;
        table.rows.push_back({formatted("{}:{}", base_name(place.file), place.line),
                              call.transfer.api.name, in_words(call.status),
                              call.route ? in_words(*call.route) : "", gates_text(call.failed)});
    }
    if (!table.rows.empty()) document.table(without_empty_columns(std::move(table)));
}

void add_timing(Document& document, const Verification& seen) {
    document.paragraph(formatted(
        "Timed without the probe, {}. {}", describe_timing(seen.settings.paired),
        seen.baseline == BaselineKind::same_build
            ? "With no unpatched source, the baseline is the same build under DISABLE, which still "
              "pays for the donation; `--baseline FILE` names the source."
        : seen.baseline == BaselineKind::given_file ? "The baseline is the file of `--baseline`."
                                                    : "The baseline is the file as it stands."));
    document.table(
        timing_table(seen.timing->runs, VerifyTiming::patched_arm, "the patch under ENABLE"));
    add_timing_figures(document, seen.timing->runs, VerifyTiming::patched_arm,
                       seen.settings.paired);
}

}  // namespace

std::string verification_summary(const Verification& verification) {
    return formatted("{}. {}{}", in_words(verification.decision), sentence(verification.reason),
                     verification.timing
                         ? " " + sentence(describe_placement(verification.proof.placement))
                         : "");
}

std::string seen_eligibility(const TmaProof& proof) {
    return formatted("Observed: NVSHMEM {}; {}.", proof.nvshmem.value_or("unknown"),
                     describe_placement(proof.placement));
}

std::string left_unverified(const Verification& verification,
                            const std::vector<std::string>& from_review) {
    std::vector<std::string> doubts;
    const ProofStatus status = verification.proof.status;
    if (status == ProofStatus::gates_hold || status == ProofStatus::unknown)
        doubts.emplace_back("that TMA runs");
    if (!verification.timing || verification.withheld) doubts.emplace_back("that TMA is faster");
    for (const std::string& doubt : from_review) {
        // What a flag could have stated has now been observed.
        if (!contains(doubt, "(--")) doubts.push_back(doubt);
    }
    doubts.emplace_back("other inputs, sizes and placements than those of this run");
    return sentence(join(doubts, "; "));
}

std::string checks_that_ran(const Verification& verification) {
    const Table checks = checks_table(verification);
    std::vector<std::string> sentences{formatted(
        "Built by `{}` and run by `{}`.", verification.settings.build, verification.settings.run)};
    for (const auto status : {CheckStatus::failed, CheckStatus::passed, CheckStatus::not_run}) {
        std::vector<std::string> names;
        for (const auto& row : checks.rows) {
            if (row[1] == in_words(status)) names.push_back(row[0]);
        }
        if (!names.empty()) sentences.push_back(sentence(in_words(status) + ": " + list_of(names)));
    }
    sentences.push_back(proof_sentence(verification.proof));
    return join(sentences, " ");
}

Document verification_document(const Verification& verification) {
    Document document;
    document.heading(2, "Verification");
    document.table(checks_table(verification));
    add_proof(document, verification.proof);
    if (verification.timing) add_timing(document, verification);
    if (!verification.left_out.empty())
        document.paragraph(formatted("Not copied: {}.", list_of(verification.left_out)));
    document.links({{{verification.folder, "the log of each build and launch"}}});
    return document;
}

}  // namespace shmemtune
