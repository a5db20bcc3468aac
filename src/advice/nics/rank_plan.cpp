#include "advice/nics/rank_plan.h"

#include "advice/nics/nic_advice.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

PortId parse_port(std::string_view text) {
    const auto parts = split(trim(text), ':');
    const auto port = parts.size() == 2 ? parse_count(parts[1]) : 1;
    if (parts[0].empty() || parts[0].starts_with('^') || parts.size() > 2 ||
        port.value_or(0) == 0) {
        throw UserError(formatted("--nics takes entries such as mlx5_0:1, not '{}'", text));
    }
    return {std::string(parts[0]), *port};
}

std::vector<MissingFact> overriding_files(const std::vector<ConfigEdit>& edits) {
    std::vector<MissingFact> missing;
    for (const ConfigEdit& edit : edits) {
        missing.push_back(
            {"config-file-wins",
             formatted("{} sets {}, which would override this rank's NICs", edit.path, edit.name),
             "delete that line"});
    }
    return missing;
}

/// With no evidence, the ports are taken to be active and in their usual order. Several ports need
/// 3.8.0, which `nics` has checked before it prints such a plan.
std::vector<MissingFact> check_against_model(const Mapping& mapping, std::size_t pe,
                                             const NicSettings& own, const Node& node) {
    PluginView view;
    for (const PortId& id : mapping[pe]) view.ports.push_back({id});
    const Release release = release_of(node).value_or(Release(newest_modelled));
    std::ranges::stable_sort(view.ports, natural_less,
                             [](const PluginPort& port) { return port.id.text(); });
    const EffectiveSettings settings(applied(node.settings, {own.wanted, own.unwanted}), release);
    const NicChoice choice = choose_nics(view, std::vector<std::size_t>(mapping.size()),
                                         Transport::ibrc, release, settings);
    if (choice.outcome == NicChoice::Outcome::chosen &&
        choice.ports[pe].size() == mapping[pe].size())
        return {};
    return {{"not-expressible",
             formatted("NVSHMEM {} would not give this rank {}{}", release.version().text(),
                       plan_text({mapping[pe]}), choice.reason.empty() ? "" : ": " + choice.reason),
             "check NVSHMEM_HCA_PREFIX, or let `shmemtune nics --per-rank` make the plan"}};
}

}  // namespace

std::string plan_text(const Mapping& mapping) {
    std::vector<std::string> pes;
    for (const auto& own : mapping) {
        std::vector<std::string> ports;
        for (const PortId& id : own) ports.push_back(id.text());
        pes.push_back(join(ports, "+"));
    }
    return join(pes, ",");
}

Mapping parse_plan(std::string_view text) {
    Mapping mapping;
    for (const std::string_view entry : split(text, ',')) {
        auto& own = mapping.emplace_back();
        for (const std::string_view port : split(entry, '+')) own.push_back(parse_port(port));
        // Before 3.9.1 only this order works, and a PE's own order does not matter.
        std::ranges::sort(own, natural_less, &PortId::text);
        if (own.size() != mapping.front().size()) {
            throw UserError(
                "--nics must give each rank as many ports, since NVSHMEM cuts every PE to the "
                "smallest share");
        }
    }
    if (mapping.front().size() > 1 && mapping.size() * mapping.front().size() > max_slots) {
        throw UserError(
            formatted("--nics names more than {} ports, which is NVSHMEM's limit", max_slots));
    }
    return mapping;
}

RankPlan plan_from_mapping(const Mapping& mapping, const LocalRank& rank, const Node& node) {
    const auto pe = static_cast<std::size_t>(rank.rank);
    if (pe >= mapping.size()) {
        throw UserError(formatted("{} is {}, but --nics has entries for only {}", rank.variable, pe,
                                  count_of(mapping.size(), "rank")));
    }
    // Several ports are found by the PE's place among equal blocks of slots.
    if (mapping.front().size() > 1 && rank.size && *rank.size != std::ssize(mapping)) {
        throw UserError(formatted("the node runs {} ranks, but --nics shares its ports among {}",
                                  *rank.size, mapping.size()));
    }
    const NicSettings own = rank_settings(mapping, pe);
    auto missing = overriding_files(
        exports_for(node.settings, release_of(node), own.wanted, own.unwanted).config_edits);
    if (missing.empty()) missing = check_against_model(mapping, pe, own, node);
    return {own,
            formatted("local rank {} ({}) uses {}", pe, rank.variable, plan_text({mapping[pe]})),
            missing};
}

RankPlan plan_from_node(Node node, Job job, const LocalRank& rank, const Variables& environment) {
    const Seat seat = find_seat(node, job, rank, environment);
    job.gpus = seat.gpus;
    job.ports = job.ports.value_or(PortUse::subset);
    if (job.ports == PortUse::subset) assume_newest_if_unknown(node, "exec");
    const NicAdvice advice = advise_nics(
        node, job, stated_transport(node, job).value_or(Transport::ibrc), DeliveryChoice::per_rank);
    if (!advice.missing.empty()) return {.missing = advice.missing};
    if (!advice.delivery) return {.summary = "no NIC setting is made. " + advice.nothing_to_map};

    const Gpu& gpu = *advice.gpus[seat.pe];
    const auto& ports = advice.mapping[seat.pe];
    return {advice.delivery->per_rank[seat.pe],
            formatted("local rank {} ({}) on GPU {}{} uses {}, at {}", rank.rank, rank.variable,
                      gpu.index, seat.assumption.empty() ? "" : " (" + seat.assumption + ")",
                      plan_text({ports}), name_of(*gpu.distance_to(ports.front().hca))),
            overriding_files(advice.delivery->exports.config_edits)};
}

}  // namespace shmemtune
