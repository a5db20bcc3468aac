#include "advice/transport/transport_advice.h"

#include "advice/transport/gates.h"
#include "nvshmem/deepep.h"
#include "support/add_once.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

using enum Transport;
using Ranking = std::vector<const Candidate*>;

/// Those not ruled out, the best fit first. Among equals, the more compatible.
Ranking rank(const TransportAdvice& advice, const Situation& situation) {
    std::vector<Transport> order = situation.job.prefer;
    order.push_back(none);
    if (libfabric_provider(situation) != "verbs") order.push_back(libfabric);
    if (advice.fit.path == Path::gpu) order.insert(order.end(), {ibgda, gpunetio_gdaki});
    order.insert(order.end(), {ibrc, ibdevx, gpunetio, ucx, ibgda, gpunetio_gdaki, libfabric});
    Ranking ranking;
    for (const Transport transport : order) {
        const Candidate* candidate = &advice.candidate(transport);
        if (candidate->outcome() != Outcome::failed) add_once(ranking, candidate);
    }
    return ranking;
}

const Candidate* first_within(const Ranking& ranking, Outcome worst) {
    const auto found = std::ranges::find_if(
        ranking, [&](const Candidate* one) { return one->outcome() <= worst; });
    return found == ranking.end() ? nullptr : *found;
}

MissingFact why_withheld(const TransportAdvice& advice, const Ranking& ranking,
                         const Situation& situation) {
    if (situation.node.no_gpu) {
        return {"no-gpu", "no GPU is visible here, so this is not taken for a compute node",
                "run `shmemtune probe --save node.json` on a compute node, and give that file"};
    }
    const auto required = required_transports(situation.job);
    const Transport usual = !required.empty()                          ? required.front()
                            : libfabric_provider(situation) != "verbs" ? libfabric
                                                                       : ibrc;
    const GateCheck& obstacle = advice.candidate(usual).weakest();
    const auto networked =
        std::ranges::find_if(ranking, [](const Candidate* one) { return one->transport != none; });
    if (ranking.empty()) {
        return {
            "nothing-passes",
            formatted("no transport passes its gates; for {}, {}", name_of(usual), obstacle.text),
            obstacle.remedy.empty() ? "see the gate that excludes each" : obstacle.remedy};
    }
    const GateCheck& local = advice.candidate(none).weakest();
    // For a job that is known to stay on one node, peer access is the nearer answer.
    const bool stays_local = situation.job.pes && situation.job.pes == situation.job.local_pes &&
                             local.outcome != Outcome::failed;
    if (networked != ranking.end() && !stays_local)
        return {"unresolved", (*networked)->weakest().text, (*networked)->weakest().remedy};
    const bool explain = networked == ranking.end() && usual != none;
    return {"unresolved",
            explain ? formatted("only `none` is left, since for {} {}; but {}", name_of(usual),
                                obstacle.text, local.text)
                    : local.text,
            local.remedy};
}

void choose_runner_up(TransportAdvice& advice, Ranking ranking, const Candidate& winner,
                      const Job& job) {
    // A job of unknown size is taken to need its network.
    std::erase_if(ranking, [&](const Candidate* one) {
        return one->transport == none && one != &winner && !job.pes;
    });
    if (ranking.front() != &winner) {
        const GateCheck& check = ranking.front()->weakest();
        advice.runner_up = ranking.front()->transport;
        advice.runner_up_reason =
            formatted("It would be first, but {}. To settle that, {}.", check.text, check.remedy);
        return;
    }
    ranking.erase(ranking.begin());
    const bool host_only = job.workload && (job.workload->api.is(ApiSurface::host) ||
                                            job.workload->api.is(ApiSurface::on_stream));
    if (winner.transport == ibrc && !host_only) {
        std::ranges::stable_partition(ranking,
                                      [](const Candidate* one) { return one->transport == ibgda; });
    }
    const Candidate* next = first_within(ranking, Outcome::conditional);
    if (!next) return;
    advice.runner_up = next->transport;
    advice.runner_up_reason =
        winner.transport == none            ? "It is the one to use once the job leaves peer reach."
        : next->transport == gpunetio_gdaki ? "It is GPU-initiated too, with one plugin for both "
                                              "paths, but has only RC queue pairs."
        : is_gpu_initiated(next->transport)
            ? "It suits kernels in which many callers issue small, independent messages."
        : is_gpu_initiated(winner.transport)
            ? "It has fewer prerequisites, and suits packed or one-at-a-time traffic."
            : "It can carry the same traffic, but nothing here calls for it.";
    if (next->outcome() == Outcome::conditional)
        advice.runner_up_reason += formatted(" It is conditional: {}.", next->weakest().text);
}

std::vector<QueuePairRow> queue_pair_rows(const Candidate& candidate, const Situation& situation) {
    const Job& job = situation.job;
    const auto row = [&](const char* mode, std::optional<int> pes,
                         const EffectiveSettings& settings) {
        return QueuePairRow{candidate.transport, mode, pes,
                            *count_queue_pairs(candidate.transport, candidate.host, pes, settings)};
    };
    if (!uses_verbs(candidate.transport)) return {};
    if (!job.is_deepep()) {
        const Settings needed =
            applied(situation.node.settings, select_transport(candidate, situation).preconditions);
        return {row("", job.pes, {needed, situation.release})};
    }
    const Exports by_deepep{
        {{variable::ibgda_rc_count, std::to_string(deepep::default_qps_per_rank)}}};
    const EffectiveSettings settings(applied(situation.node.settings, by_deepep),
                                     situation.release);
    const auto nodes = job.pes
                           ? std::optional(std::max(1, *job.pes / deepep::worlds_in_normal_mode))
                           : std::nullopt;
    return {row("normal", nodes, settings), row("low-latency", job.pes, settings)};
}

void state_confidence(TransportAdvice& advice, const Candidate& winner,
                      const Situation& situation) {
    for (const GateCheck& check : winner.checks) {
        if (check.outcome == Outcome::passed) continue;
        advice.unknowns.push_back(sentence(check.text) +
                                  (check.remedy.empty() ? "" : " " + sentence(check.remedy)));
    }
    if (!situation.release && winner.transport != none)
        advice.unknowns.emplace_back(
            "NVSHMEM's version is not known. Add `--nvshmem-version X.Y.Z`.");
    if (situation.node.hardware_dispute)
        advice.unknowns.push_back(sentence(situation.node.hardware_dispute->problem));
    if (situation.node.probed_live && !situation.job.on_target) {
        advice.unknowns.emplace_back(
            "The job is not known to run on this machine, in this container. `--on-target` states "
            "that it does.");
    }
    for (const std::string& unknown : advice.fit.unknowns)
        advice.unknowns.push_back("Of the workload, this is open: " + unknown + ".");
    const auto& work = situation.job.workload;
    const bool rests_on_unread_code = work && work->is_partly_read && !situation.job.calls_ibgda();
    advice.confidence = winner.outcome() == Outcome::conditional || rests_on_unread_code
                            ? Confidence::low
                        : advice.unknowns.empty() ? Confidence::high
                                                  : Confidence::medium;
}

std::vector<std::string> follow_up_checks(Transport transport) {
    std::vector<std::string> checks;
    if (transport != none) {
        checks.push_back(
            formatted("Start the job once with `NVSHMEM_DEBUG=INFO`, and see that {} starts. "
                      "NVSHMEM drops a plugin that fails{}.",
                      name_of(transport),
                      transport == Transport::ibgda ? ", and then runs on the CPU proxy" : ""));
    }
    if (needs_mlx5(transport)) {
        checks.emplace_back(
            "The NICs' firmware must allow DevX and extended atomics (PCI_ATOMIC_MODE in "
            "`mlxconfig query`). No read-only probe shows either.");
    }
    if (transport == ucx)
        checks.emplace_back(
            "NVIDIA calls this transport experimental. Through 3.7.2 NVSHMEM overrides UCX_TLS.");
    checks.emplace_back(
        transport == none
            ? "A job that later spans nodes, or hides its peers' GPUs from each other, needs a "
              "remote transport."
            : "Check that every node has the same NVSHMEM, and that every rank gets the exports.");
    return checks;
}

}  // namespace

TransportAdvice advise_transport(const Node& node, const Job& job) {
    const Situation situation(node, job);
    TransportAdvice advice{.candidates = judge_candidates(situation), .fit = assess_fit(job)};
    const Ranking ranking = rank(advice, situation);
    const Candidate* winner = first_within(ranking, Outcome::open);
    if (!winner && !required_transports(job).empty())
        winner = first_within(ranking, Outcome::conditional);
    if (!winner || node.no_gpu) {
        advice.withheld = why_withheld(advice, ranking, situation);
        return advice;
    }
    advice.recommendation = winner->transport;
    advice.selection = select_transport(*winner, situation);
    choose_runner_up(advice, ranking, *winner, job);
    advice.queue_pairs = queue_pair_rows(*winner, situation);
    if (advice.runner_up)
        std::ranges::copy(queue_pair_rows(advice.candidate(*advice.runner_up), situation),
                          std::back_inserter(advice.queue_pairs));
    state_confidence(advice, *winner, situation);
    advice.follow_up_checks = follow_up_checks(winner->transport);
    return advice;
}

}  // namespace shmemtune
