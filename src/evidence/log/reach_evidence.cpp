#include "evidence/log/reach_evidence.h"

#include <bit>
#include <climits>
#include <utility>

#include "evidence/log/launcher_prefix.h"

namespace shmemtune {
namespace {

constexpr int reach_by_mapping = 1;
constexpr int reach_from_gpu = 128 | 256 | 512;

/// Enough for 8,192 PEs.
constexpr std::size_t most_route_blocks = 1 << 20;

void keep_largest(Fact<int>& fact, std::string_view value, LogEntry& entry) {
    const auto size = parse_count(value);
    if (size > fact.value_or(0)) fact = {*size, entry.cite()};
}

}  // namespace

void ReachEvidence::read_route(LogEntry& entry, const PatternMatch& match) {
    const auto pe = parse_count(match.values[0]);
    const auto bits = parse_count(match.values[1]);
    const auto peer = parse_count(match.values[2]);
    if (!pe || !bits || !peer || routes_.size() == most_route_blocks) return;
    highest_pe_ = std::max({highest_pe_, *pe, *peer});
    if (pe == peer) return;
    Routes& routes = routes_[static_cast<std::uint64_t>(*pe) << 32 | *peer / 64];
    const std::uint64_t bit = std::uint64_t{1} << *peer % 64;
    routes.seen |= bit;
    if (*bits != 0) routes.reached |= bit;
    if ((*bits & reach_by_mapping) != 0) routes.mapped |= bit;
    if ((*bits & reach_from_gpu) != 0) routes.gpu_initiated |= bit;
    if (!first_route_) first_route_ = entry.cite();
    // The transport that maps comes first.
    if (!first_unmapped_ && (routes.mapped & bit) == 0) first_unmapped_ = entry.cite();
}

void ReachEvidence::read_mapped_list(LogEntry& entry, std::string_view list) {
    int count = 0;
    int highest = 0;
    for (const std::string_view word : words(split_repeat_mark(list).text)) {
        const auto pe = parse_count(word);
        if (!pe) return;  // Another rank's text has cut it short.
        highest = std::max(highest, *pe);
        ++count;
    }
    if (count == 0) return;
    ++mapped_lists_;
    highest_pe_ = std::max(highest_pe_, highest);
    if (count < fewest_mapped_.value_or(INT_MAX)) fewest_mapped_ = {count, entry.cite()};
}

void ReachEvidence::read(LogMeaning meaning, LogEntry& entry, const PatternMatch& match) {
    if (meaning == LogMeaning::peer_reach) read_route(entry, match);
    if (meaning == LogMeaning::mapped_peers) read_mapped_list(entry, match.values[0]);
    if (meaning == LogMeaning::node_team) keep_largest(node_pes_, match.values[0], entry);
    if (meaning == LogMeaning::rail_team) keep_largest(nodes_, match.values[0], entry);
}

void ReachEvidence::conclude(StartupLog& log) const {
    Reachability& reach = log.reach;
    for (const auto& [key, routes] : routes_) {
        const std::uint64_t remote = routes.reached & ~routes.mapped;
        reach.mapped += std::popcount(routes.mapped);
        reach.gpu_initiated += std::popcount(remote & routes.gpu_initiated);
        reach.proxied += std::popcount(remote & ~routes.gpu_initiated);
        reach.unreachable += std::popcount(routes.seen & ~routes.reached);
    }
    log.local_pes = node_pes_;
    log.fewest_mapped = fewest_mapped_;
    const std::int64_t pes_of_teams = std::int64_t{node_pes_.value_or(0)} * nodes_.value_or(0);
    std::int64_t pes = std::max(pes_of_teams, std::int64_t{1} + highest_pe_);
    for (const LoggedProcess& process : log.processes)
        pes = std::max(pes, std::int64_t{1} + process.pe.value_or(0));
    if (pes == pes_of_teams && pes <= INT_MAX) log.pes = {static_cast<int>(pes), nodes_.evidence()};

    if (fewest_mapped_.known() && *fewest_mapped_ < pes) {
        log.all_peers_mapped = {false, fewest_mapped_.evidence()};
    } else if (reach.gpu_initiated + reach.proxied + reach.unreachable > 0) {
        log.all_peers_mapped = {false, first_unmapped_};
    } else if (pes_of_teams == 0 && pes == 1) {
        // A part of a log proves nothing about the PEs that it leaves out.
    } else if (std::cmp_greater_equal(mapped_lists_, pes)) {
        log.all_peers_mapped = {true, fewest_mapped_.evidence()};
    } else if (pes > 1 && std::cmp_equal(reach.mapped, pes * (pes - 1))) {
        log.all_peers_mapped = {true, first_route_};
    }
}

}  // namespace shmemtune
