// The factors `transport` and `nics`, whose levels each stand for several variables.

#include "advice/advice.h"
#include "advice/nics/binding.h"
#include "advice/space/asked_route.h"
#include "advice/space/draft.h"
#include "advice/transport/candidates.h"
#include "advice/transport/selection.h"
#include "nvshmem/settings/values.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

using JudgedTransport = shmemtune::Candidate;

/// A remedy of `advise`, with only the flags that `tune` has.
std::string remedy_for_tune(std::string remedy) {
    if (const std::size_t at = remedy.find("--prefer"); at != std::string::npos)
        return remedy.replace(at, std::string_view("--prefer").size(), "--require");
    for (const char* flag :
         {"--ports", "--link-layer", "--skip-nics", "--transport", "--profile"}) {
        if (contains(remedy, flag)) return "";
    }
    return remedy;
}

std::string with_its_remedy(const std::string& problem, const std::string& remedy) {
    const std::string usable = remedy_for_tune(remedy);
    return usable.empty() ? problem : formatted("{}; {}", problem, usable);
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

/// For those that are left out only for want of a fact.
void warn_of_unproven(SpaceDraft& draft, const std::vector<JudgedTransport>& left_out) {
    std::vector<std::string> names;
    std::vector<std::string> remedies;
    for (const JudgedTransport& judged : left_out) {
        const auto is_open_question = [](const GateCheck& gate) {
            return gate.outcome <= Outcome::open ||
                   (gate.gate <= Gate::runnable && gate.outcome != Outcome::failed);
        };
        if (!std::ranges::all_of(judged.checks, is_open_question)) continue;
        names.emplace_back(name_of(judged.transport));
        for (const GateCheck& gate : judged.checks) {
            const std::string remedy = remedy_for_tune(gate.remedy);
            if (gate.outcome > Outcome::open && !remedy.empty() &&
                !includes(remedies, sentence(remedy)))
                remedies.push_back(sentence(remedy));
        }
    }
    if (names.empty()) return;
    draft.report(
        {"transports-unproven", Severity::warning,
         formatted("The evidence does not show that {} can run, so the search goes without.",
                   list_of(names, "or")),
         join(remedies, " ")});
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
    std::vector<JudgedTransport> gated;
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
            gated.push_back(judged);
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
    warn_of_unproven(draft, gated);
    if (factor.levels.size() > 1) {
        complete_levels(draft, factor);
        draft.add(std::move(factor), "Each that passes its gates here");
    }
    return possible;
}

/// How the best mapping, which gives each PE a port of its own, moves the PEs from today's ports.
struct NicMoves {
    std::string farther;  ///< The first such PE, as a clause.
    bool has_nearer = false;
};

NicMoves moves_to_best(const NicAdvice& advice) {
    NicMoves moves;
    for (const Prediction& today : advice.current) {
        for (std::size_t pe = 0; pe < today.mapping.size(); ++pe) {
            const auto farthest = [&](const Mapping& mapping) {
                Distance most = Distance::pix;
                for (const PortId& port : mapping[pe])
                    most = std::max(most, advice.gpus[pe]->distance_to(port.hca).value_or(most));
                return most;
            };
            const Distance before = farthest(today.mapping);
            const Distance after = farthest(advice.mapping);
            moves.has_nearer |= after < before;
            // Behind a switch all NICs are near.
            if (after > std::max(before, Distance::pxb) && moves.farther.empty())
                moves.farther =
                    formatted("PE {} would go from {} to {}", pe, name_of(before), name_of(after));
        }
    }
    return moves;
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
        draft.leave_out(shown, with_its_remedy(problem, remedy));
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
    const NicMoves moves = use == PortUse::subset ? moves_to_best(advice) : NicMoves();
    if (!moves.farther.empty() && !moves.has_nearer) {
        draft.leave_out(shown, formatted("no PE gets a nearer NIC, and {}", moves.farther));
        return std::nullopt;
    }
    return level_for(draft, shown, moves.farther.empty() ? label : "balanced",
                     advice.delivery->exports);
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

void add_network_factors(SpaceDraft& draft) {
    const std::string& why = draft.why_no_network;
    const auto transports = add_transport_factor(draft, why.empty());
    if (why.empty()) return add_nics_factor(draft, transports);
    if (std::ranges::count(draft.planned.space.factors, transport_factor, &Factor::name) == 0)
        draft.leave_out(std::string(transport_factor), why);
    draft.leave_out(std::string(nics_factor), why);
}

}  // namespace shmemtune::tune
