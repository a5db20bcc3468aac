#include "evidence/log/peer_evidence.h"

#include <cstdint>

#include "support/text.h"

namespace shmemtune {
namespace {

constexpr int reach_by_mapping = 1;

/// A `[*]` can start at an earlier bracket, and a last `*` can run into another line.
std::optional<int> number_in(std::string_view value) {
    return parse_count(first_word(value.substr(value.rfind('[') + 1)));
}

}  // namespace

PeerEvidence::Process& PeerEvidence::process_of(const LogLine& line) {
    Process& process = processes_[{line.host, line.pid.value_or(0)}];
    process.source = line.source;
    return process;
}

void PeerEvidence::read(const LogLine& line, const LogMatch& match, const EvidenceRef& evidence) {
    if (match.values.empty()) return;
    const auto first = number_in(match.values.front());
    const auto last = number_in(match.values.back());
    switch (match.meaning) {
        case LogMeaning::pe_of_process:
            if (line.pid && first) process_of(line).pe = first;
            highest_pe_ = std::max(highest_pe_, first.value_or(0));
            break;
        case LogMeaning::nic_used:
            if (first && !includes(nics_used_[*first], match.values.back())) {
                nics_used_[*first].emplace_back(match.values.back());
            }
            break;
        case LogMeaning::device_listed:
            if (!first) break;
            lists_[line.source].name_of_device[*first].learn(std::string(match.values.back()),
                                                             evidence);
            break;
        case LogMeaning::slot_listed:
            if (first && last) lists_[line.source].device_of_slot[*first].learn(*last, evidence);
            break;
        case LogMeaning::slot_picked:
            if (line.pid && last) process_of(line).slots.insert(*last);
            break;
        case LogMeaning::mapped_peers: {
            std::size_t count = 0;
            for (const std::string_view word : words(match.values.front())) {
                const auto pe = parse_count(word);
                if (!pe) break;
                highest_pe_ = std::max(highest_pe_, *pe);
                ++count;
            }
            if (count > 0) mapped_counts_.emplace_back(count, evidence);
            break;
        }
        case LogMeaning::peer_reach: {
            const auto bits = number_in(match.values[1]);
            if (!first || !last || !bits) break;
            highest_pe_ = std::max({highest_pe_, *first, *last});
            Fact<bool>& maps = maps_peer_[{*first, *last}];
            if (!maps.is(true)) maps = {(*bits & reach_by_mapping) != 0, evidence};
            break;
        }
        case LogMeaning::node_team: node_pes_ = std::max(node_pes_, last.value_or(0)); break;
        case LogMeaning::rail_team: nodes_ = std::max(nodes_, last.value_or(0)); break;
        default: break;
    }
}

Fact<bool> PeerEvidence::all_peers_mapped() const {
    const std::uint64_t pes_of_teams = std::uint64_t{1} * node_pes_ * nodes_;
    const std::uint64_t pes = std::max(pes_of_teams, std::uint64_t{1} + highest_pe_);
    for (const auto& [count, evidence] : mapped_counts_) {
        if (count < pes) return {false, evidence};
    }
    for (const auto& [pair, maps] : maps_peer_) {
        if (maps.is(false) && pair.first != pair.second) return maps;
    }
    // A part of a log proves nothing about the PEs that it leaves out.
    const bool size_is_known = pes_of_teams > 0 || pes > 1;
    if (size_is_known && mapped_counts_.size() >= pes) return {true, mapped_counts_.front().second};
    if (size_is_known && maps_peer_.size() == pes * pes) {
        return {true, maps_peer_.rbegin()->second.evidence()};
    }
    return {};
}

std::vector<std::string> PeerEvidence::picked_nics(const Process& process) const {
    const auto found = lists_.find(process.source);
    if (found == lists_.end()) return {};
    const auto& [names, devices] = found->second;
    // With one slot there is no choice, and no line.
    const auto slots = process.slots.empty() && devices.size() == 1 ? std::set{0} : process.slots;
    std::vector<std::string> nics;
    for (const int slot : slots) {
        const auto device = devices.find(slot);
        if (device == devices.end() || !device->second.known()) return {};
        const auto name = names.find(*device->second);
        if (name == names.end() || !name->second.known()) return {};
        if (!includes(nics, *name->second)) nics.push_back(*name->second);
    }
    return nics;
}

void PeerEvidence::conclude(StartupLog& log) const {
    log.all_peers_mapped = all_peers_mapped();
    log.nics_of_pe = nics_used_;
    if (log.transports.empty()) return;
    for (const auto& [id, process] : processes_) {
        auto nics = picked_nics(process);
        if (process.pe && !nics.empty()) log.nics_of_pe.try_emplace(*process.pe, std::move(nics));
    }
}

}  // namespace shmemtune
