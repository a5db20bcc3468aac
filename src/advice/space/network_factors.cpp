// The factors `transport` and `nics`, whose levels each stand for several variables.

#include "advice/advice.h"
#include "advice/nics/binding.h"
#include "advice/space/asked_route.h"
#include "advice/space/draft.h"
#include "advice/transport/gates.h"
#include "advice/transport/selection.h"
#include "nvshmem/settings/values.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

using JudgedTransport = shmemtune::Candidate;

std::string with_its_remedy(const std::string& problem, const std::string& remedy) {
    return remedy.empty() ? problem : formatted("{}; {}", problem, remedy);
}

/// Each transport as it fares on the node where it fares worst.
std::vector<JudgedTransport> judged_on_every_node(const SpaceDraft& draft) {
    std::vector<JudgedTransport> worst = judge_candidates(draft.subject);
    for (const Node& node : draft.request.nodes) {
        if (&node == &draft.subject.node || node.gpus.empty()) continue;
        for (JudgedTransport& own : judge_candidates(Situation(node, draft.subject.job))) {
            JudgedTransport& known = worst[static_cast<std::size_t>(own.transport)];
            if (own.outcome() <= known.outcome()) continue;
            for (GateCheck& check : own.checks)
                check.text = formatted("on {}, {}", node.hostname, check.text);
            known = std::move(own);
        }
    }
    return worst;
}

std::string why_network_is_unused(const SpaceDraft& draft) {
    const Subject& subject = draft.subject;
    Job job = subject.job;
    if (job.pes == 1) return "the job has one PE";
    if (subject.node.no_rdma && subject.node.nics.empty() && !job.fabric.is(Fabric::slingshot))
        return "the node has no RDMA device";
    if (!job.pes && draft.request.shape.nodes == 1)
        job.pes = job.local_pes = std::max(2, static_cast<int>(subject.node.gpus.size()));
    const bool all_map =
        std::ranges::all_of(peer_gates(Situation(subject.node, job)),
                            [](const GateCheck& check) { return check.outcome <= Outcome::open; });
    // DeepEP's low-latency kernels can take the NIC between the GPUs of one node.
    if (!all_map || job.is_deepep() || draft.is_asked_for(variable::disable_p2p)) return "";
    return job.pes == job.local_pes ? "the job stays on one node, where no traffic takes a NIC"
                                    : "NVLink joins all the job's nodes";
}

/// Only what NVSHMEM would read differently from today. None, and left out, if that is off limits.
std::optional<Level> level_for(SpaceDraft& draft, const std::string& shown,
                               const std::string& label, const Exports& exports) {
    Level level{label};
    const EffectiveSettings& today = draft.subject.settings;
    std::vector<std::string> names;
    for (const auto& [name, value] : exports.set) {
        auto now = today.text(name);
        if (!now && includes(route_variables, name)) now = find_setting(name)->usual;
        if (now && same_meaning(name, *now, value)) continue;
        level.exports[name] = value;
        names.push_back(name);
    }
    level.unsets = exports.unset;
    names.insert(names.end(), exports.unset.begin(), exports.unset.end());
    for (const ConfigEdit& edit : exports.config_edits) {
        if (!edit.value) names.push_back(edit.name);
    }
    for (const std::string& name : names) {
        const std::string why = draft.why_off_limits(name);
        if (why.empty()) continue;
        draft.leave_out(shown, formatted("it takes a change of {}, but {}", name, why));
        return std::nullopt;
    }
    return level;
}

/// Every level then names every variable, so that a launch does not depend on the shell it is from.
void complete_levels(const SpaceDraft& draft, Factor& factor) {
    std::set<std::string> names;
    for (const Level& level : factor.levels) {
        for (const auto& [name, value] : level.exports) names.insert(name);
        names.insert(level.unsets.begin(), level.unsets.end());
    }
    for (Level& level : factor.levels) {
        for (const std::string& name : names) {
            if (level.exports.contains(name) || includes(level.unsets, name)) continue;
            const auto value = draft.current_value(name);
            if (value) level.exports[name] = *value;
            if (!value) level.unsets.push_back(name);
        }
    }
}

void warn_if_baseline_fails(SpaceDraft& draft, const JudgedTransport& todays) {
    const GateCheck& gate = todays.weakest();
    if (gate.outcome != Outcome::failed) return;
    draft.report({"baseline-transport-unfit", Severity::warning,
                  formatted("Your settings use {}, but {}. A baseline that fails ends the search.",
                            name_of(todays.transport), gate.text),
                  "If the job spans nodes, start from the exports of `shmemtune transport`.",
                  gate.evidence});
}

/// Returns the transports that a candidate can have.
std::vector<Transport> add_transport_factor(SpaceDraft& draft, bool uses_network) {
    const Job& job = draft.subject.job;
    const AskedRoute today = route_asked_by(draft.planned.fixed);
    const std::string name(transport_factor);
    const bool is_users = std::ranges::any_of(
        route_variables, [&](const char* one) { return draft.is_asked_for(one); });
    if (is_users) draft.leave_out(name, "your `--env` chooses it");
    if (includes(draft.request.kept, name)) draft.leave_out(name, held_by_keep);

    Factor factor{name, {{std::string(name_of(today.transport()))}}};
    std::vector<Transport> possible;
    for (const JudgedTransport& judged : judged_on_every_node(draft)) {
        const Transport transport = judged.transport;
        const std::string label(name_of(transport));
        const bool is_todays = transport == today.transport() && today.is_allowed(job);
        if (judged.outcome() == Outcome::failed) draft.unrunnable.push_back(transport);
        if (is_todays && uses_network && !is_users) warn_if_baseline_fails(draft, judged);
        if ((is_todays || is_users) && judged.outcome() != Outcome::failed)
            possible.push_back(transport);
        if (is_todays || is_users || includes(draft.request.kept, name)) continue;
        // Without a network, the only reason for another is that the user rules out today's.
        if (transport == Transport::none ? uses_network || today.is_allowed(job)
                                         : !uses_network && today.is_allowed(job))
            continue;
        const bool is_required = includes(required_transports(job), transport);
        const std::string shown = formatted("{}={}", name, label);
        if (judged.outcome() > (is_required ? Outcome::conditional : Outcome::open)) {
            const GateCheck& gate = judged.weakest();
            draft.leave_out(
                shown,
                with_its_remedy(gate.text, gate.outcome == Outcome::failed ? "" : gate.remedy));
            continue;
        }
        Selection selection = select_transport(judged, draft.subject);
        std::ranges::copy(selection.preconditions.set, std::back_inserter(selection.exports.set));
        auto level = level_for(draft, shown, label, selection.exports);
        if (!level) continue;
        if (level->label == factor.levels.front().label)
            level->label += formatted(" beside {}", name_of(judged.host));
        factor.levels.push_back(std::move(*level));
        possible.push_back(transport);
    }
    if (factor.levels.size() > 1) {
        complete_levels(draft, factor);
        draft.add(std::move(factor), "Each that passes its gates here");
    }
    return possible;
}

/// The level that gives the mapping under this transport, if it is one and differs from today's.
std::optional<Level> mapping_level(SpaceDraft& draft, Job job, Transport transport, PortUse use) {
    job.transport = transport;
    job.ports = use;
    const std::string label = use == PortUse::subset ? "nearest" : "all-ports";
    const std::string shown = formatted("{}={}", nics_factor, label);
    const NicAdvice advice =
        *advise(draft.request.nodes, job, {.doctor = false, .transport = false}).nics;
    if (use == PortUse::all && advice.ports.eligible.size() < 2 * advice.gpus.size())
        return std::nullopt;
    if (!advice.delivery) {
        if (advice.missing.empty()) return std::nullopt;
        const auto& [id, problem, remedy] = advice.missing.front();
        draft.leave_out(shown, with_its_remedy(problem, contains(remedy, "--ports") ? "" : remedy));
        return std::nullopt;
    }
    if (advice.current_is_best) {
        draft.leave_out(shown, "your settings already give it");
        return std::nullopt;
    }
    if (advice.delivery->kind == Delivery::Kind::per_rank) {
        draft.leave_out(shown, "it takes a setting for each rank, which `shmemtune nics` writes");
        return std::nullopt;
    }
    return level_for(draft, shown, label, advice.delivery->exports);
}

void add_nics_factor(SpaceDraft& draft, std::vector<Transport> transports) {
    const std::string name(nics_factor);
    std::erase_if(transports, std::not_fn(uses_verbs));
    if (transports.empty()) return draft.leave_out(name, "no transport here reads a NIC mapping");
    if (includes(draft.request.kept, name)) return draft.leave_out(name, held_by_keep);
    if (std::ranges::any_of(variable::nic_choice,
                            [&](const char* one) { return draft.is_asked_for(one); }))
        return draft.leave_out(name, "your `--env` chooses it");

    // A wrong guess only makes a candidate that loses.
    Job job = draft.subject.job;
    std::string reason = "Which ports each PE gets";
    if (job.gpus.empty()) {
        for (const Gpu* gpu : bind_pes(draft.subject.node, job).gpus)
            job.gpus.push_back(gpu->index);
        reason += formatted(", if they run on GPUs {}", number_ranges(job.gpus));
    }
    Factor factor{name, {{"current"}}};
    for (const PortUse use : {PortUse::subset, PortUse::all}) {
        const std::size_t first = factor.levels.size();
        for (const Transport transport : transports) {
            auto level = mapping_level(draft, job, transport, use);
            if (!level) continue;
            auto same = std::ranges::find_if(factor.levels, [&](const Level& known) {
                return known.exports == level->exports && known.unsets == level->unsets;
            });
            if (same == factor.levels.end()) {
                if (factor.levels.size() > first)
                    level->label += formatted(" for {}", name_of(transport));
                draft.nics_not_for[level->label] = transports;
                same = factor.levels.insert(same, std::move(*level));
            }
            std::erase(draft.nics_not_for[same->label], transport);
        }
    }
    if (factor.levels.size() == 1) return;
    // A mapping that some transport can take is not left out.
    for (LeftOut& group : draft.planned.left_out) {
        for (const Level& level : factor.levels)
            std::erase(group.names, formatted("{}={}", name, level.label));
    }
    std::erase_if(draft.planned.left_out, [](const LeftOut& group) { return group.names.empty(); });
    complete_levels(draft, factor);
    draft.add(std::move(factor), std::move(reason));
}

}  // namespace

std::string add_network_factors(SpaceDraft& draft) {
    const std::string why = why_network_is_unused(draft);
    const auto transports = add_transport_factor(draft, why.empty());
    if (why.empty()) {
        add_nics_factor(draft, transports);
        return "";
    }
    if (std::ranges::count(draft.planned.space.factors, transport_factor, &Factor::name) == 0)
        draft.leave_out(std::string(transport_factor), why);
    draft.leave_out(std::string(nics_factor), why);
    return why;
}

}  // namespace shmemtune::tune
