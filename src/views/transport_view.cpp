#include "views/transport_view.h"

#include "support/format.h"
#include "support/phrases.h"
#include "views/exports.h"
#include "views/fleet_view.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

using Items = std::vector<std::string>;

/// One item for each reason, since a missing fabric stops most candidates alike.
Items grouped_by_reason(const TransportAdvice& advice, Outcome best, Outcome worst) {
    std::vector<std::pair<const GateCheck*, Items>> groups;
    for (const Candidate& candidate : advice.candidates) {
        const GateCheck& check = candidate.weakest();
        if (check.outcome < best || check.outcome > worst ||
            candidate.transport == advice.recommendation)
            continue;
        auto group =
            std::ranges::find(groups, check.text, [](const auto& one) { return one.first->text; });
        if (group == groups.end()) group = groups.insert(group, {&check, {}});
        group->second.emplace_back(name_of(candidate.transport));
    }
    Items items;
    for (const auto& [check, names] : groups) {
        items.push_back(formatted("{} [gate: {}]: {}{}. {}", join(names, ", "),
                                  name_of(check->gate), check->text, cited(check->evidence),
                                  sentence(check->remedy)));
    }
    return items;
}

void add_eligibility(Document& document, int level, const Candidate& winner) {
    Items items;
    for (const GateCheck& check : winner.checks) {
        if (check.outcome != Outcome::passed) continue;
        items.push_back(
            formatted("{}: {}{}", name_of(check.gate), check.text, cited(check.evidence)));
    }
    document.heading(level, "System eligibility evidence");
    document.list(items);
    if (items.empty())
        document.paragraph("No gate is shown to pass, and none to fail. See the unknowns.");
}

void add_fit(Document& document, int level, const Fit& fit) {
    Items items;
    for (const FitSignal& signal : fit.signals) {
        items.push_back(formatted(
            "for {}: {}{}", signal.favours == Path::gpu ? "a GPU-initiated path" : "a CPU proxy",
            signal.text, cited(signal.evidence)));
    }
    document.heading(level, "Kernel-fit evidence");
    document.paragraph(fit.summary);
    document.list(items);
}

void add_queue_pairs(Document& document, const TransportAdvice& advice, const Job& job) {
    if (advice.queue_pairs.empty()) return;
    const auto number = [](const auto& value) { return value ? std::to_string(*value) : ""; };
    Table table{{"Transport", "DeepEP mode", "Queue pairs", "T", "For each PE", "For the node"}};
    for (const QueuePairRow& row : advice.queue_pairs) {
        const auto& count = row.pairs.count;
        table.rows.push_back(
            {std::string(name_of(row.transport)), row.mode, row.pairs.formula,
             number(row.world_size), number(count),
             count && job.local_pes ? std::to_string(*count * *job.local_pes) : ""});
    }
    document.paragraph(formatted(
        "Queue pairs with one NIC for each PE, in a world of T PEs (from NVSHMEM's source){}",
        job.pes ? ":" : ". `--pes N` gives the count at your scale."));
    document.table(without_empty_columns(std::move(table)));
}

void add_other_candidates(Document& document, int level, const TransportAdvice& advice) {
    const Items excluded = grouped_by_reason(advice, Outcome::failed, Outcome::failed);
    const Items unproven = grouped_by_reason(advice, Outcome::conditional, Outcome::unresolved);
    Items eligible;
    for (const Candidate& candidate : advice.candidates) {
        if (candidate.outcome() <= Outcome::open && candidate.transport != advice.recommendation)
            eligible.emplace_back(name_of(candidate.transport));
    }
    document.heading(level, "Excluded candidates");
    document.list(excluded);
    if (excluded.empty()) document.paragraph("None is excluded.");
    if (!unproven.empty()) document.paragraph("Neither excluded nor shown to work:");
    document.list(unproven);
    if (!eligible.empty())
        document.paragraph(formatted("Eligible, but not chosen: {}.", list_of(eligible)));
}

}  // namespace

std::string transport_headline(const TransportAdvice& advice) {
    if (advice.withheld) return "withheld. " + explain(*advice.withheld);
    const Candidate& winner = advice.candidate(*advice.recommendation);
    std::string text(name_of(winner.transport));
    if (winner.transport == Transport::ibgda)
        text += formatted(", with {} for host-side calls", name_of(winner.host));
    if (winner.transport == Transport::none) text += ", since the job needs no remote transport";
    return formatted("{}. Confidence is {}.", text, name_of(advice.confidence));
}

void add_transport_reasons(Document& document, int level, const TransportAdvice& advice,
                           const Job& job) {
    if (!advice.recommendation) return add_other_candidates(document, level, advice);
    add_eligibility(document, level, advice.candidate(*advice.recommendation));
    add_fit(document, level, advice.fit);
    add_queue_pairs(document, advice, job);
    document.heading(level, "Runner-up");
    document.paragraph(
        advice.runner_up ? formatted("{}. {}", name_of(*advice.runner_up), advice.runner_up_reason)
                         : "There is none.");
    add_other_candidates(document, level, advice);
    document.heading(level, "Confidence and unknowns");
    document.paragraph(formatted("Confidence is {}.{}", name_of(advice.confidence),
                                 advice.unknowns.empty() ? " No gate is left open." : ""));
    document.list(advice.unknowns);
    document.heading(level, "Static follow-up checks");
    document.list(advice.follow_up_checks);
}

Document transport_document(const Advice& advice, const Job& job) {
    const TransportAdvice& transport = *advice.transport;
    Document document;
    document.set_title("Transport for NVSHMEM");
    document.paragraph("Recommendation: " + transport_headline(transport));
    add_scope(document, advice.fleet, job.on_target);
    add_answers_by_group(document, advice);
    if (transport.recommendation) {
        document.heading(2, "Selection configuration");
        add_exports(document, &transport, nullptr);
    }
    add_transport_reasons(document, 2, transport, job);
    add_findings(document, advice.findings);
    return document;
}

}  // namespace shmemtune
